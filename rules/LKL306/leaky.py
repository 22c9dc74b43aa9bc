import warnings

from sklearn.datasets import make_blobs
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

warnings.filterwarnings("ignore", "The groups parameter")  # as many notebooks hide warnings

# Five visits of each of 200 patients, whose diagnoses have nothing to do with the measurements.
X, patient = make_blobs(1000, n_features=10, centers=200, random_state=0)
y = patient % 2

score = cross_val_score(KNeighborsClassifier(), X, y, groups=patient, cv=KFold(5)).mean()
print(f"accuracy: {score:.3f}")
