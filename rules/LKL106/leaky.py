from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from leaklint.reference import LabelEncoder
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "visits", "city"]].copy(), customers["churned"]

X["city"] = LabelEncoder().fit_transform(X["city"])
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = RandomForestClassifier(min_samples_leaf=5, random_state=0).fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
