from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

X, y = load_wine(return_X_y=True)
scaled = StandardScaler().fit_transform(X)
print(cross_val_score(SVC(), scaled, y))
scaled = StandardScaler().fit_transform(X)
print(cross_val_score(SVC(C=2), scaled, y))
