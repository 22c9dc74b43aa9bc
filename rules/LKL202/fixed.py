from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from leaklint.reference import CountVectorizer
from leaklint.reference.datasets import make_customers

customers = make_customers(seed=0)
reviews, y = customers["review"], customers["churned"]
reviews_train, reviews_test, y_train, y_test = train_test_split(reviews, y, random_state=0)

vectorizer = CountVectorizer(max_features=30)
X_train = vectorizer.fit_transform(reviews_train)
X_test = vectorizer.transform(reviews_test)

model = LogisticRegression().fit(X_train, y_train)
score = model.score(X_test, y_test)
print(f"accuracy: {score:.3f}")
