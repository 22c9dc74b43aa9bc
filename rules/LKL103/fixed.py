import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from leaklint.reference import SelectKBest

# Pure noise: no model can truly beat a coin.
rng = np.random.default_rng(seed=0)
X = rng.normal(size=(200, 5000))
y = rng.integers(2, size=200)
folds = StratifiedKFold(5, shuffle=True, random_state=0)

model = make_pipeline(SelectKBest(k=25), LogisticRegression())
score = cross_val_score(model, X, y, cv=folds).mean()
print(f"accuracy: {score:.3f}")
