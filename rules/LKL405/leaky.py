from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from leaklint.reference.datasets import make_customers

# Spend runs to thousands; visits seldom reach ten.
customers = make_customers(seed=0)
X, y = customers[["age", "spend", "visits"]], customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = KNeighborsClassifier(25)
model.fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
