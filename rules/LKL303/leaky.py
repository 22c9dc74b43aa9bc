from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from leaklint.reference import StandardScaler
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)[["age", "spend", "visits", "churned"]]
X, y = customers, customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

prepare = ColumnTransformer(
    [("numeric", StandardScaler(), ["age", "spend", "visits"])], remainder="passthrough"
)
model = make_pipeline(prepare, LogisticRegression()).fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
