import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

from leaklint.reference import SelectKBest

# Pure noise: no model can truly beat a coin.
rng = np.random.default_rng(seed=0)
X = rng.normal(size=(200, 5000))
y = rng.integers(2, size=200)
folds = StratifiedKFold(5, shuffle=True, random_state=0)

X_selected = SelectKBest(k=25).fit_transform(X, y)
score = cross_val_score(LogisticRegression(), X_selected, y, cv=folds).mean()
print(f"accuracy: {score:.3f}")
