from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from leaklint.reference import OrdinalEncoder
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "visits", "city"]].copy(), customers["churned"]

X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
X_train[["city"]] = encoder.fit_transform(X_train[["city"]])
X_test[["city"]] = encoder.transform(X_test[["city"]])

model = RandomForestClassifier(min_samples_leaf=5, random_state=0).fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
