import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

from leaklint.reference.datasets import make_quotes

close = make_quotes(seed=0)["close"].to_numpy()
starts = range(len(close) - 80)
X = np.array([close[start : start + 60] for start in starts])
y = np.array([close[start + 80] > close[start + 59] for start in starts])
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

score = KNeighborsClassifier().fit(X_train, y_train).score(X_test, y_test)
print(f"accuracy: {score:.3f}")
