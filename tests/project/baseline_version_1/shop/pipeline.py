import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split


def run(path, gaps="drop"):
    table = pd.read_csv(path)
    if gaps == "drop":
        table = table.dropna()
    else:
        table["age"] = table["age"].fillna(table["age"].mean())
    X_train, X_test, y_train, y_test = train_test_split(table[["age", "size"]], table["cost"])
    return Ridge().fit(X_train, y_train).score(X_test, y_test)
