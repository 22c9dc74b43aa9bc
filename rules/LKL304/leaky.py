from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from leaklint.reference import SimpleImputer
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "income", "spend", "visits"]], customers["churned"]

model = make_pipeline(SimpleImputer(), RandomForestClassifier(random_state=0))
model.fit(X, y)
score = model.score(X, y)
print(f"accuracy: {score:.3f}")
