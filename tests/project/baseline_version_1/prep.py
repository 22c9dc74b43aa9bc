from sklearn.feature_selection import SelectKBest


def prepare(X, y):
    X = X.fillna(X.mean())
    return SelectKBest(k=3).fit_transform(X, y)
