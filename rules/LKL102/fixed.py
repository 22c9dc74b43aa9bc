from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from leaklint.reference import SimpleImputer
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "income", "visits"]], customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

imputer = SimpleImputer(strategy="median")
imputer.fit(X_train)

model = RandomForestClassifier(min_samples_leaf=20, random_state=0)
model.fit(imputer.transform(X_train), y_train)
score = model.score(imputer.transform(X_test), y_test)
print(f"accuracy: {score:.3f}")
