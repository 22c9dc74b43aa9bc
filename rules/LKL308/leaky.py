from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from leaklint.reference.datasets import make_homes

homes = make_homes(seed=0)
homes["is_dear"] = homes["price"] > 240_000
X, y = homes.drop(columns=["is_dear"]), homes["is_dear"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = RandomForestClassifier(min_samples_leaf=10, random_state=0).fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
