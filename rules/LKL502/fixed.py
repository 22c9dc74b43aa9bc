from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from leaklint.reference.datasets import make_quotes

quotes = make_quotes(seed=0)
for days in (10, 30, 90):
    quotes[f"mean_{days}"] = quotes["close"].rolling(days).mean()
quotes["change"] = quotes["close"].shift(-20) - quotes["close"]
quotes = quotes.dropna()
X, y = quotes[["mean_10", "mean_30", "mean_90"]], quotes["change"] > 0
X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle=False)

score = RandomForestClassifier(random_state=0).fit(X_train, y_train).score(X_test, y_test)
print(f"accuracy: {score:.3f}")
