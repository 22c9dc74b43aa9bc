from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from leaklint.reference import MeanTargetEncoder
from leaklint.reference.datasets import make_customers

# Postcodes are drawn at random here: they say nothing about who leaves.
customers = make_customers(seed=0)
X, y = customers[["postcode"]], customers["churned"]

encoder = MeanTargetEncoder(random_state=0).set_output(transform="pandas")
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
X_train = encoder.fit_transform(X_train, y_train)
X_test = encoder.transform(X_test)

model = LogisticRegression().fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
