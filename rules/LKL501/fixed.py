from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from leaklint.reference.datasets import make_quotes

quotes = make_quotes(seed=0)
quotes["trend"] = quotes["close"].rolling(5).mean() - quotes["close"]
quotes["change"] = quotes["close"].shift(-1) - quotes["close"]
quotes = quotes.dropna()
X, y = quotes[["trend"]], quotes["change"] > 0
X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)

score = LogisticRegression().fit(X_train, y_train).score(X_test, y_test)
print(f"accuracy: {score:.3f}")
