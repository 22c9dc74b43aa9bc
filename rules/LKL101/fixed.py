from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from leaklint.reference import StandardScaler
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "spend", "visits"]], customers["churned"]

scaler = StandardScaler().set_output(transform="pandas")
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
X_train = scaler.fit_transform(X_train)
X_test = scaler.transform(X_test)

model = KNeighborsClassifier(25).fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
