import pandas as pd
from prep import prepare
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

table = pd.read_csv("rows.csv")
X = prepare(table.drop(columns="cost"), table["cost"])
X_train, X_test, y_train, y_test = train_test_split(X, table["cost"])
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
