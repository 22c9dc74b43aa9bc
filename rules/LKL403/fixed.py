from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from leaklint.reference import OneHotEncoder
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["plan", "city"]], customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression())
model.fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
