from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from leaklint.reference import (
    CountVectorizer,
    OneHotEncoder,
    OrdinalEncoder,
    SimpleImputer,
    StandardScaler,
)
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers.drop(columns="churned"), customers["churned"]

numeric = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
prepare = ColumnTransformer(
    [
        ("numeric", numeric, ["age", "income", "spend", "visits"]),
        ("categorical", OneHotEncoder(handle_unknown="ignore"), ["plan", "city"]),
        ("ordinal", OrdinalEncoder(categories=[["low", "medium", "high"]]), ["satisfaction"]),
        ("text", CountVectorizer(min_df=2), "review"),
    ]
)
model = make_pipeline(prepare, LogisticRegression(max_iter=1000))
folds = StratifiedKFold(5, shuffle=True, random_state=0)
score = cross_val_score(model, X, y, cv=folds).mean()
print(f"accuracy: {score:.3f}")
