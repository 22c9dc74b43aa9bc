from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from leaklint.reference import StandardScaler
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
X, y = customers[["age", "spend", "visits"]], customers["churned"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)

best_k, best_score = 1, 0.0
for k in range(1, 100, 7):
    candidate = make_pipeline(StandardScaler(), KNeighborsClassifier(k))
    candidate_score = cross_val_score(candidate, X_train, y_train).mean()
    if candidate_score > best_score:
        best_k, best_score = k, candidate_score

model = make_pipeline(StandardScaler(), KNeighborsClassifier(best_k)).fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
