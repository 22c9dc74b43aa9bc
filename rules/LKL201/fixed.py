from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from leaklint.reference import StandardScaler
from leaklint.reference.datasets import make_customers

# The newest customers are held out, and they are older than the rest.
customers = make_customers(seed=0)
X, y = customers[["age", "spend", "visits"]], customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)

scaler = StandardScaler()
X_train_scaled = scaler.fit_transform(X_train)
X_test_scaled = scaler.transform(X_test)

model = KNeighborsClassifier(25).fit(X_train_scaled, y_train)
score = model.score(X_test_scaled, y_test)
print(f"accuracy: {score:.3f}")
