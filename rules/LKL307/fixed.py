from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

from leaklint.reference.datasets import make_homes

homes = make_homes(seed=0)
X, y = homes.drop(columns="price"), homes["price"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

model = RandomForestRegressor(min_samples_leaf=10, random_state=0).fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"R squared: {score:.3f}")
