from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from leaklint.reference import StandardScaler
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "spend", "visits"]], customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

scaler = StandardScaler().set_output(transform="pandas")
model = LogisticRegression().fit(scaler.fit_transform(X_train), y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
