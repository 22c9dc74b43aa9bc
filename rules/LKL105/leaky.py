from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split

from leaklint.reference import SMOTE

X, y = make_classification(2000, weights=[0.9], flip_y=0.1, random_state=0)

X, y = SMOTE(random_state=0).fit_resample(X, y)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)

model = RandomForestClassifier(50, random_state=0).fit(X_train, y_train)
score = balanced_accuracy_score(y_test, model.predict(X_test))
print(f"balanced accuracy: {score:.3f}")
