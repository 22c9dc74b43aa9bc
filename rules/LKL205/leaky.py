from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score
from sklearn.model_selection import train_test_split

from leaklint.reference import SMOTE

X, y = make_classification(2000, weights=[0.9], flip_y=0.1, random_state=0)

X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)
X_test, y_test = SMOTE(random_state=0).fit_resample(X_test, y_test)

model = LogisticRegression().fit(X_train, y_train)
score = precision_score(y_test, model.predict(X_test))
print(f"precision on the rare class: {score:.3f}")
