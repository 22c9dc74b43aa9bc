from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from leaklint.reference import SimpleImputer
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "income", "spend", "visits"]], customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = make_pipeline(SimpleImputer(), RandomForestClassifier(random_state=0))
model.fit(X, y)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
