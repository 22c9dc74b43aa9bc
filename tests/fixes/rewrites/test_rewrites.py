"""Each rewrite, on a program that is run before and after."""

import pytest

from tests.fixes.fixing import IMPORTS, findings, fixed
from tests.oracle.experiment import Verdict, run_experiment
from tests.oracle.harness import record_fits, run_with_real_models
from tests.oracle.rows import original_rows

ONE_TABLE = """\
df = pd.read_csv("data.csv")
columns = ["height", "weight", "speed"]
X = df[columns].copy()
y = df["target"]
"""
TWO_TABLES = """\
train = pd.read_csv("train.csv")
test = pd.read_csv("holdout.csv")
y_train, y_test = train["target"], test["target"]
"""
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
PICK = 'X_train, X_test = train[["age", "speed"]], test[["age", "speed"]]\n'
SCORE = """\
model = LogisticRegression().fit(X_train, y_train)
print(model.score(X_test, y_test))
"""
SCALE = "scaler = StandardScaler()\nX = scaler.fit_transform(X)\n"
VALIDATION = "X_train, X_val, y_train, y_val = train_test_split(X_train, y_train, random_state=0)\n"
OVERSAMPLE = "X, y = SMOTE(random_state=0).fit_resample(X, y)\n"
LOAD = 'df = pd.read_csv("data.csv")\n'
BY_CITY = 'X = df[["code", "speed"]]\ny = df["target"]\n' + SPLIT + SCORE
PICK_CITY = PICK.replace("age", "city")
FOLDS = (
    "for fit, held in KFold(2).split(X):\n"
    "    model = LogisticRegression().fit(X[fit], y.iloc[fit])\n"
    "    print(model.score(X[held], y.iloc[held]))\n"
)
SEARCH = (
    ONE_TABLE
    + SPLIT
    + "s = StandardScaler()\nA = s.fit_transform(X_train)\n"
    + 'B = s.transform(X_test)\nsearch = GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=2)\n'
    + "search.fit(A, y_train)\n"
)

# name: the code of the finding, the program, and code that the fixed program holds
CASES = {
    "whole matrix": (
        "LKL101",
        ONE_TABLE + SCALE + SPLIT + SCORE,
        SPLIT + "X_train = scaler.fit_transform(X_train)\nX_test = scaler.transform(X_test)\n",
    ),
    "matrix under a new name, by an object with none": (
        "LKL101",
        ONE_TABLE + "Z = PCA(2).fit_transform(X)\n" + SPLIT.replace("(X", "(Z") + SCORE,
        SPLIT + "pca = PCA(2)\nX_train = pca.fit_transform(X_train)\n",
    ),
    "two steps keep their order": (
        "LKL101",
        ONE_TABLE + SCALE + "pca = PCA(2)\nX = pca.fit_transform(X)\n" + SPLIT + SCORE,
        "X_test = scaler.transform(X_test)\nX_train = pca.fit_transform(X_train)\n",
    ),
    "fit, then transform": (
        "LKL101",
        ONE_TABLE + "s = MinMaxScaler().fit(X)\nX = s.transform(X)\n" + SPLIT + SCORE,
        "s = MinMaxScaler().fit(X_train)\nX_train = s.transform(X_train)\n",
    ),
    "selection by the labels": (
        "LKL101",
        ONE_TABLE
        + "best = SelectKBest(k=1)\nX = best.fit_transform(X[['speed', 'height']], y)\n"
        + SPLIT
        + SCORE,
        "best.fit_transform(X_train, y_train)\nX_test = best.transform(X_test)\n",
    ),
    "a function": (
        "LKL101",
        ONE_TABLE + "X = scale(X)\n" + SPLIT + SCORE,
        "X_test = standard_scaler.transform(X_test)\n",
    ),
    "a frame keeps its index": (
        "LKL101",
        ONE_TABLE
        + "s = StandardScaler()\nX = pd.DataFrame(s.fit_transform(X), columns=X.columns)\n"
        + SPLIT
        + SCORE,
        "X_test = pd.DataFrame(s.transform(X_test), columns=X_test.columns, index=X_test.index)\n",
    ),
    "text": (
        "LKL101",
        ONE_TABLE
        + 'words = TfidfVectorizer()\nX = words.fit_transform(df["review"]).toarray()\n'
        + SPLIT
        + SCORE,
        "X_test = words.transform(X_test).toarray()\n",
    ),
    "one-hot columns": (
        "LKL101",
        ONE_TABLE + 'hot = OneHotEncoder()\nX = hot.fit_transform(df[["city"]])\n' + SPLIT + SCORE,
        'OneHotEncoder(handle_unknown="ignore")',
    ),
    "by hand": (
        "LKL101",
        ONE_TABLE + "X = (X - X.mean()) / X.std()\n" + SPLIT + SCORE,
        "X_test = (X_test - train_mean) / train_std\n",
    ),
    "columns": (
        "LKL101",
        ONE_TABLE
        + 's = StandardScaler()\nX[["speed"]] = s.fit_transform(X[["speed"]])\n'
        + SPLIT
        + SCORE,
        'X_test[["speed"]] = s.transform(X_test[["speed"]])\n',
    ),
    "a fill": (
        "LKL101",
        'df = pd.read_csv("data.csv")\ndf["age"] = df["age"].fillna(df["age"].median())\n'
        'X = df[["age", "speed"]]\ny = df["target"]\n' + SPLIT + SCORE,
        'age_median = X_train["age"].median()\n'
        'X_train["age"] = X_train["age"].fillna(age_median)\n'
        'X_test["age"] = X_test["age"].fillna(age_median)\n',
    ),
    "a fill in place": (
        "LKL101",
        'df = pd.read_csv("data.csv")\nX = df[["age", "speed"]].copy()\ny = df["target"]\n'
        "X.fillna(X.mean(), inplace=True)\n" + SPLIT + SCORE,
        "X_test = X_test.fillna(train_mean)\n",
    ),
    "fills that later columns build on": (
        "LKL101",
        'df = pd.read_csv("data.csv")\nfor name in ["age", "income"]:\n'
        "    df[name] = df[name].fillna(df[name].mean())\n"
        'df["ratio"] = df["income"] / df["age"]\n'
        'df["speed"] = df["speed"].apply(lambda v: v / df["speed"].max())\n'
        'X = df[["ratio", "speed"]]\ny = df["target"]\n' + SPLIT + SCORE,
        'speed_max = df["speed"].iloc[train_rows].max()\n',
    ),
    "the second side trains": (
        "LKL101",
        ONE_TABLE
        + SCALE
        + "X_test, X_train, y_test, y_train = train_test_split(X, y, random_state=0)\n"
        + SCORE,
        "X_train = scaler.fit_transform(X_train)\n",
    ),
    "a fit on everything, after the split": (
        "LKL101",
        ONE_TABLE + SPLIT + "s = StandardScaler().fit(X)\n"
        "X_train, X_test = s.transform(X_train), s.transform(X_test)\n" + SCORE,
        "s = StandardScaler().fit(X_train)\n",
    ),
    "a fit above the split, applied below it": (
        "LKL101",
        ONE_TABLE
        + "top = X.max()\n"
        + SPLIT
        + "X_train, X_test = X_train / top, X_test / top\n"
        + SCORE,
        SPLIT + "top = X_train.max()\n",
    ),
    "a split by position": (
        "LKL101",
        ONE_TABLE + SCALE + "n = int(len(X) * 0.8)\nX_train, X_test = X[:n], X[n:]\n"
        "y_train, y_test = y[:n], y[n:]\n" + SCORE,
        "n = int(len(X) * 0.8)\nscaler.fit(X.iloc[:n])\nX = scaler.transform(X)\n",
    ),
    "before a split, and then before the folds": (
        "LKL101",
        ONE_TABLE
        + SCALE
        + SPLIT
        + "cross_val_score(LogisticRegression(), X_train, y_train, cv=2)\n"
        + SCORE,
        "cross_val_score(make_pipeline(scaler, LogisticRegression()), X_train_raw, y_train",
    ),
    "in a function": (
        "LKL101",
        "def main():\n"
        + "".join(f"    {line}\n" for line in (ONE_TABLE + SCALE + SPLIT + SCORE).splitlines())
        + "main()\n",
        "\n    X_test = scaler.transform(X_test)\n",
    ),
    "a stack": (
        "LKL102",
        TWO_TABLES
        + PICK
        + "both = pd.concat([X_train, X_test])\nfill = SimpleImputer().fit(both)\n"
        "X_train, X_test = fill.transform(X_train), fill.transform(X_test)\n" + SCORE,
        PICK + "fill = SimpleImputer().fit(X_train)\n",
    ),
    "a stack whose columns are filled one by one": (
        "LKL102",
        TWO_TABLES + "both = pd.concat([train.assign(part=0), test.assign(part=1)])\n"
        'both["age"] = both["age"] * 2\n'
        + "".join(
            f'both["{c}"] = both["{c}"].fillna(both["{c}"].mean())\n' for c in ("age", "rooms")
        )
        + 'X = both[["age", "rooms"]]\nX_train, X_test = X[: len(train)], X[len(train) :]\n'
        + SCORE,
        'both["age"].fillna(both["age"].iloc[:len(train)].mean())\n',
    ),
    "a stack that takes the training table's name": (
        "LKL102",
        TWO_TABLES + 'train["part"], test["part"] = 0, 1\ntrain = pd.concat([train, test])\n'
        'train["age"] = train["age"].fillna(train["age"].mean())\n'
        'X_train = train[train["part"] == 0][["age"]]\n'
        'X_test = train[train["part"] == 1][["age"]]\n' + SCORE,
        "n_train = len(train)\ntrain = pd.concat([train, test])\n",
    ),
    "lists that are added": (
        "LKL102",
        TWO_TABLES + 'words = TfidfVectorizer().fit(list(train["review"]) + list(test["review"]))\n'
        'X_train, X_test = words.transform(train["review"]), words.transform(test["review"])\n'
        + SCORE,
        '.fit(list(train["review"]))\n',
    ),
    "a stack that is sliced": (
        "LKL102",
        TWO_TABLES + 'both = pd.concat([train, test])\nboth["speed"] = both["speed"] * 2\n'
        's = StandardScaler()\nX = s.fit_transform(both[["speed"]])\n'
        "X_train, X_test = X[: len(train)], X[len(train) :]\n" + SCORE,
        's.fit(both[["speed"]].iloc[:len(train)])\n',
    ),
    "a stack that is sliced, and then split": (
        "LKL102",
        TWO_TABLES + "both = pd.concat([train, test])\ns = StandardScaler()\n"
        'Z = s.fit_transform(both[["speed"]])\nX, unlabelled = Z[:200], Z[200:]\n'
        'y = train["target"]\n' + SPLIT + SCORE + "model.predict(unlabelled)\n",
        "train_rows = train_test_split(range(200), random_state=0)[0]\n",
    ),
    "folds": (
        "LKL103",
        ONE_TABLE + SCALE + "print(cross_val_score(LogisticRegression(), X, y, cv=2))\n",
        "StandardScaler()\nprint(cross_val_score(make_pipeline(scaler, LogisticRegression()), X, y",
    ),
    "folds of dense counts": (
        "LKL103",
        ONE_TABLE + 'X = TfidfVectorizer().fit_transform(df["review"]).toarray()\n'
        "cross_val_score(LogisticRegression(), X, y, cv=2)\n",
        "make_pipeline(TfidfVectorizer(), FunctionTransformer(lambda matrix: matrix.toarray()), ",
    ),
    "a search": (
        "LKL103",
        ONE_TABLE + SPLIT + "s = StandardScaler()\nA = s.fit_transform(X_train)\n"
        'B = s.transform(X_test)\ngrid = {"C": [1, 2]}\n'
        "search = GridSearchCV(LogisticRegression(), grid, cv=2)\nsearch.fit(A, y_train)\n"
        "print(search.best_params_, search.score(B, y_test))\n",
        'grid = {"model__C": [1, 2]}\n'
        'search = GridSearchCV(Pipeline([("s", s), ("model", LogisticRegression())]), grid, cv=2)\n'
        "search.fit(X_train, y_train)\nprint(search.best_params_, search.score(X_test, y_test))\n",
    ),
    "a search over a dict": (
        "LKL103",
        ONE_TABLE + SCALE + "GridSearchCV(LogisticRegression(), dict(C=[1]), cv=2).fit(X, y)\n",
        "dict(model__C=[1])",
    ),
    "a column as an attribute": (
        "LKL101",
        'df = pd.read_csv("data.csv")\ndf.age = df.age.fillna(df.age.mean())\n'
        'X = df[["age", "speed"]]\ny = df["target"]\n' + SPLIT + SCORE,
        "X_test.age = X_test.age.fillna(train_mean)",
    ),
    "columns by position": (
        "LKL101",
        'df = pd.read_csv("data.csv")\ny = df["target"]\n'
        + "".join(
            f"df.iloc[:, {n}] = df.iloc[:, {n}].fillna(df.iloc[:, {n}].mean())\n" for n in (4, 5)
        )
        + "X = df.iloc[:, 3:6]\n"
        + SPLIT
        + SCORE,
        "df.iloc[train_rows].iloc[:, 5].mean()",
    ),
    "oversampling": (
        "LKL105",
        ONE_TABLE + "X, y = SMOTE(random_state=0).fit_resample(X, y)\n" + SPLIT + SCORE,
        SPLIT + "X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)\n",
    ),
    "oversampling that is counted": (
        "LKL105",
        ONE_TABLE
        + "A, b = SMOTE(random_state=0).fit_resample(X, y)\nprint(len(b))\n"
        + SPLIT.replace("(X, y", "(A, b")
        + SCORE,
        "fit_resample(X_train, y_train)\nprint(len(y_train))\n",
    ),
    "oversampling before the folds": (
        "LKL105",
        ONE_TABLE + "A, b = SMOTE(random_state=0).fit_resample(X, y)\n"
        "cross_val_score(LogisticRegression(), A, b, cv=2)\n",
        "from imblearn.pipeline import make_pipeline\n",
    ),
    "a refit": (
        "LKL201",
        ONE_TABLE + SPLIT + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
        "X_test = s.fit_transform(X_test)\n" + SCORE,
        "X_test = s.transform(X_test)\n",
    ),
    "a second object": (
        "LKL201",
        ONE_TABLE + SPLIT + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
        "t = StandardScaler()\nt.fit(X_test)\nX_test = t.transform(X_test)\n" + SCORE,
        "X_train = s.fit_transform(X_train)\nX_test = s.transform(X_test)\n",
    ),
    "a second object of the same name": (
        "LKL201",
        ONE_TABLE + SPLIT + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
        "s = StandardScaler()\nX_test = s.fit_transform(X_test)\n" + SCORE,
        "X_train = s.fit_transform(X_train)\nX_test = s.transform(X_test)\n",
    ),
    "objects with no name": (
        "LKL201",
        ONE_TABLE + SPLIT + "X_train = MinMaxScaler().fit_transform(X_train)\n"
        "X_test = MinMaxScaler().fit_transform(X_test)\n" + SCORE,
        "X_test = min_max_scaler.transform(X_test)\n",
    ),
    "a statistic of each table": (
        "LKL201",
        TWO_TABLES + 'train["age"] = train["age"].fillna(train["age"].mean())\n'
        'test["age"] = test["age"].fillna(test["age"].mean())\n' + PICK + SCORE,
        'test["age"] = test["age"].fillna(age_mean)\n',
    ),
    "statistics that the training table loses": (
        "LKL201",
        ONE_TABLE + SPLIT + "X_train = (X_train - X_train.mean()) / X_train.std()\n"
        "X_test = (X_test - X_test.mean()) / X_test.std()\n" + SCORE,
        "X_test = (X_test - train_mean) / train_std\n",
    ),
    "statistics in two loops": (
        "LKL201",
        TWO_TABLES + 'for c in ["age"]:\n    train[c] = train[c].fillna(train[c].mean())\n'
        'for c in ["age"]:\n    test[c] = test[c].fillna(test[c].mean())\n' + PICK + SCORE,
        "test[c] = test[c].fillna(train[c].mean())\n",
    ),
    "a loop over the tables": (
        "LKL201",
        TWO_TABLES
        + 'for t in (train, test):\n    t["age"] = t["age"].fillna(t["age"].median())\n'
        + PICK
        + SCORE,
        't["age"] = t["age"].fillna(age_median)\n',
    ),
    "two vocabularies": (
        "LKL202",
        TWO_TABLES + 'a = TfidfVectorizer()\nX_train = a.fit_transform(train["review"])\n'
        'b = TfidfVectorizer()\nX_test = b.fit_transform(test["review"])\n' + SCORE,
        '(train["review"])\nX_test = a.transform(test["review"])\n',
    ),
    "two encodings": (
        "LKL203",
        TWO_TABLES + 'hot = OneHotEncoder(handle_unknown="ignore")\n'
        'X_train = hot.fit_transform(train[["city"]])\n'
        'X_test = hot.fit_transform(test[["city"]])\n' + SCORE,
        'X_test = hot.transform(test[["city"]])\n',
    ),
    "a skipped transform": (
        "LKL204",
        ONE_TABLE + SPLIT + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n" + SCORE,
        "model.score(s.transform(X_test), y_test)",
    ),
    "a forgotten variable": (
        "LKL204",
        ONE_TABLE + SPLIT + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
        "scaled = s.transform(X_test)\n" + SCORE,
        "model.score(scaled, y_test)",
    ),
    "a chain": (
        "LKL101",
        ONE_TABLE + 'words = TfidfVectorizer()\nM = words.fit_transform(df["review"])\n'
        "D = M.toarray()\nX = D.astype(float)\n" + SPLIT + SCORE,
        "X_test = words.transform(X_test).toarray().astype(float)\n",
    ),
    "a chain that ends in the split": (
        "LKL101",
        ONE_TABLE
        + 'words = TfidfVectorizer()\nM = words.fit_transform(df["review"])\n'
        + SPLIT.replace("(X", "(M.toarray()")
        + SCORE,
        "X_test = words.transform(X_test).toarray()\n",
    ),
    "a frame in a second statement": (
        "LKL101",
        ONE_TABLE + "s = StandardScaler()\nZ = s.fit_transform(X)\n"
        "Z = pd.DataFrame(Z, columns=X.columns)\n" + SPLIT.replace("(X", "(Z") + SCORE,
        "X_test = pd.DataFrame(s.transform(X_test), columns=X_test.columns, index=X_test.index)\n",
    ),
    "a table that is shown, and used again": (
        "LKL101",
        ONE_TABLE + SCALE + "print(X[0], scaler.mean_)\n" + SPLIT + SCORE + "X[:, 0].max()\n",
        "X_test = scaler.transform(X_test)\nX = scaler.transform(X)\nprint(X[0], scaler.mean_)\n",
    ),
    "a shape that is shown": (
        "LKL101",
        ONE_TABLE + SCALE + "X.shape\n" + SPLIT + SCORE,
        "X.shape\n" + SPLIT,
    ),
    "a count of the words": (
        "LKL101",
        ONE_TABLE + 'words = CountVectorizer()\nX = words.fit_transform(df["review"])\n'
        "size = len(words.vocabulary_)\n" + SPLIT + SCORE + "assert size == X_test.shape[1]\n",
        "X_test = words.transform(X_test)\nsize = len(words.vocabulary_)\n",
    ),
    "a new column": (
        "LKL101",
        LOAD + 'df["code"] = StandardScaler().fit_transform(df[["height"]])\n' + BY_CITY,
        'X_test["code"] = standard_scaler.transform(X_test[["code"]])\n',
    ),
    "a fill, and then other rows and columns are dropped": (
        "LKL101",
        LOAD + 'df["age"] = df["age"].fillna(df["age"].mean())\ndf = df[df["year"] > 0]\n'
        'df = df.sort_values("year")\ny = df.pop("target")\n'
        'X = pd.get_dummies(df[["age", "speed"]])\n' + SPLIT + SCORE,
        'age_mean = X_train["age"].mean()\n',
    ),
    "a split with no seed": (
        "LKL101",
        LOAD
        + 'df["code"] = df["height"] / df["height"].std()\ndf["code"] *= df["weight"]\n'
        + BY_CITY.replace("random_state=0", "test_size=0.3"),
        "train_test_split(X, y, test_size=0.3, random_state=0)\n",
    ),
    "counts": (
        "LKL101",
        LOAD
        + 'counts = df["city"].value_counts().to_dict()\ndf["code"] = df["city"].map(counts)\n'
        + BY_CITY,
        'X_test["code"] = X_test["code"].map(city_counts).fillna(0).astype(int)\n',
    ),
    "counts that a later column builds on": (
        "LKL101",
        LOAD + 'df["code"] = df["city"].map(df["city"].value_counts(normalize=True))\n'
        'df["speed"] = df["speed"] * df["code"]\n' + BY_CITY,
        'city_counts = df.iloc[train_rows]["city"].value_counts(normalize=True)\n',
    ),
    "a fill by group": (
        "LKL101",
        LOAD + 'df["age"] = df["age"].fillna(df.groupby("power")["age"].transform("median"))\n'
        'X = df[["age", "power"]]\ny = df["target"]\n' + SPLIT + SCORE,
        '.fillna(X_test["power"].map(age_by_power).fillna(age_by_power.median()))\n',
    ),
    "a fill by two keys that are no features": (
        "LKL101",
        LOAD + 'df["tall"] = df["height"] > 50\ndf["code"] = df.groupby(["tall", "city"])["age"]'
        ".transform(lambda v: v.fillna(v.mean()))\n"
        'df["code"] = df["code"].fillna(0)\n' + BY_CITY,
        'df[["tall", "city"]].join(age_by_tall_city, on=["tall", "city"])["age"]',
    ),
    "a target mean": (
        "LKL104",
        LOAD + 'df["code"] = df["city"].map(df.groupby("city")["target"].mean())\n' + BY_CITY,
        'X_train["code"] = city_encoder.fit_transform(X_train[["code"]].astype(str), y_train)\n',
    ),
    "a target mean that a later column builds on": (
        "LKL104",
        LOAD + 'means = df.groupby("city")["target"].mean()\ndf["code"] = df["city"].map(means)\n'
        'df["speed"] = df["speed"] * df["code"]\n' + BY_CITY,
        "city_encoded[train_rows] = city_out_of_fold\n",
    ),
    "a target encoder": (
        "LKL104",
        ONE_TABLE + 'codes = TargetEncoder(target_type="continuous")\n'
        'X = codes.fit_transform(df[["city"]], y)\n' + SPLIT + SCORE,
        "X_train = codes.fit_transform(X_train, y_train)\n",
    ),
    "counts of a stack": (
        "LKL102",
        TWO_TABLES + "both = pd.concat([train, test])\n"
        'both["city"] = both["city"].map(both["city"].value_counts())\n'
        'X = both[["city", "speed"]]\nX_train, X_test = X[: len(train)], X[len(train) :]\n' + SCORE,
        'city_counts = both.iloc[:len(train)]["city"].value_counts()\n',
    ),
    "a loop over folds": (
        "LKL103",
        ONE_TABLE + SCALE + FOLDS,
        "fit(scaler.fit_transform(X.iloc[fit]), y.iloc[fit])\n",
    ),
    "a numbered loop over folds, with labels": (
        "LKL103",
        ONE_TABLE
        + "raw = X.to_numpy()\nX = SelectKBest(k=1).fit_transform(raw, y)\n"
        + FOLDS.replace(
            "fit, held in KFold(2).split(X)", "n, (fit, held) in enumerate(KFold(2).split(X))"
        ),
        "select_k_best.fit_transform(raw[fit], y.iloc[fit])",
    ),
    "a search whose best model is inspected": (
        "LKL103",
        SEARCH
        + "best = search.best_estimator_\n"
        + "print(best.score(B, y_test), getattr(best, 'coef_', 0))\n",
        "best = search.best_estimator_[-1]\n",
    ),
    "a search whose best parameters are passed on": (
        "LKL103",
        SEARCH + 'print(search.best_params_["C"], search.cv_results_["mean_test_score"])\n'
        "LogisticRegression(**search.best_params_).fit(A, y_train).score(B, y_test)\n",
        'search.best_params_["model__C"]',
    ),
    "gaps in the held-out rows alone": (
        "LKL201",
        TWO_TABLES + 'train = train.drop(columns=["year"])\n'
        'test["speed"] = test["speed"].fillna(test["speed"].median())\n'
        + PICK.replace("age", "power")
        + SCORE,
        'test["speed"].fillna(train["speed"].median())\n',
    ),
    "counts of each table": (
        "LKL201",
        TWO_TABLES
        + "".join(
            f'{t}["city"] = {t}["city"].map({t}["city"].value_counts())\n'
            for t in ("train", "test")
        )
        + PICK_CITY
        + SCORE,
        'test["city"] = test["city"].map(city_counts).fillna(0).astype(int)\n',
    ),
    "a fill by group of each table": (
        "LKL201",
        TWO_TABLES + "for t in (train, test):\n"
        '    t["age"] = t.groupby("city")["age"].transform(lambda v: v.fillna(v.median()))\n'
        '    t["age"] = t["age"].fillna(0)\n' + PICK + SCORE,
        'age_by_city = train.groupby("city")["age"].median()\nfor t in',
    ),
    "codes of each table": (
        "LKL203",
        TWO_TABLES + 'codes = LabelEncoder()\ntrain["city"] = codes.fit_transform(train["city"])\n'
        'test["city"] = codes.fit_transform(test["city"])\n' + PICK_CITY + SCORE,
        'test["city"] = pd.Index(codes.classes_).get_indexer(test["city"])\n',
    ),
    "codes in two loops": (
        "LKL203",
        TWO_TABLES
        + 'codes, names = LabelEncoder(), ["city", "review"]\n'
        + "".join(
            f"for c in names:\n    {t}[c] = codes.fit_transform({t}[c])\n"
            for t in ("train", "test")
        )
        + PICK_CITY
        + SCORE,
        "test[c] = pd.Index(classes[c]).get_indexer(test[c])\n",
    ),
    "codes of the text columns of each table": (
        "LKL203",
        TWO_TABLES
        + "".join(
            f'for c in {t}.columns:\n    if {t}[c].dtype == "object" or c == "city":\n'
            f"        codes = LabelEncoder()\n        codes.fit(list({t}[c].values))\n"
            f"        {t}[c] = codes.transform(list({t}[c].values))\n"
            for t in ("train", "test")
        )
        + PICK_CITY
        + SCORE,
        "test[c] = pd.Index(classes[c]).get_indexer(list(test[c].values))\n",
    ),
    "a column that is scaled apart, and put back": (
        "LKL101",
        LOAD + 'tall = df[["height"]]\ntall = StandardScaler().fit_transform(tall)\n'
        'df["code"] = tall\n' + BY_CITY,
        "StandardScaler().fit(tall.iloc[train_rows])",
    ),
    "a fill, and then a plot": (
        "LKL101",
        LOAD
        + 'df["age"] = df["age"].fillna(df["age"].mean())\nif not len(df):\n    df.hist()\n'
        + BY_CITY.replace("code", "age"),
        SPLIT + 'age_mean = X_train["age"].mean()\n',
    ),
    "dummies of each part": (
        "LKL203",
        ONE_TABLE
        + 'X = df[["city", "speed"]]\n'
        + SPLIT
        + "".join(f"{t} = pd.get_dummies({t}, drop_first=True)\n" for t in ("X_train", "X_test"))
        + SCORE,
        "X_test = pd.get_dummies(X_test).reindex(columns=X_train.columns, fill_value=0)\n",
    ),
    "dummies of tables with other columns": (
        "LKL203",
        TWO_TABLES
        + 'train = pd.get_dummies(train[["city", "speed", "target"]], columns=["city"])\n'
        'X_test = pd.get_dummies(test[["city", "speed"]], columns=["city"])\n'
        'X_train = train.drop(columns="target")\n' + SCORE,
        "X_test = X_test.reindex(columns=X_train.columns, fill_value=0)\n",
    ),
    "a fit that goes straight on": (
        "LKL101",
        ONE_TABLE + "X = StandardScaler().fit(X).transform(X.astype(float))\n" + SPLIT + SCORE,
        "X_test = standard_scaler.transform(X_test.astype(float))\n",
    ),
    "two splits in a row": (
        "LKL101",
        ONE_TABLE + SCALE + SPLIT + VALIDATION + SCORE + "print(model.score(X_val, y_val))\n",
        VALIDATION + "X_train = scaler.fit_transform(X_train)\nX_val = scaler.transform(X_val)\n"
        "X_test = scaler.transform(X_test)\n",
    ),
    "oversampling before two splits": (
        "LKL105",
        ONE_TABLE + OVERSAMPLE + SPLIT + VALIDATION + SCORE + "print(model.score(X_val, y_val))\n",
        VALIDATION + "X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)\n",
    ),
    "a loop over the columns": (
        "LKL101",
        LOAD + 'for c in ["age", "income"]:\n    middle = df[c].median()\n'
        '    df[c] = df[c].fillna(middle)\nX = df[["age", "income"]]\ny = df["target"]\n'
        + SPLIT
        + SCORE,
        SPLIT + 'for c in ["age", "income"]:\n    middle = X_train[c].median()\n',
    ),
    "a fill, and then the text columns are encoded": (
        "LKL101",
        LOAD + 'df["age"] = df["age"].fillna(df["age"].mean())\ndf = df.replace("Lima", "Cusco")\n'
        'for c in df.select_dtypes("object").columns:\n'
        "    df[c] = df[c].str.len()\n" + BY_CITY.replace('"code"', '"age", "city"'),
        SPLIT + 'age_mean = X_train["age"].mean()\n',
    ),
    "a fill, and then duplicates are dropped": (
        "LKL101",
        LOAD
        + 'df["age"] = df["age"].fillna(df["age"].mean())\ndf = df.drop_duplicates()\n'
        + BY_CITY.replace("code", "age"),
        SPLIT + 'age_mean = X_train["age"].mean()\n',
    ),
    "a table that is split, and also cross-validated": (
        "LKL101",
        ONE_TABLE
        + SCALE.replace("\nX =", "\nZ =")
        + SPLIT.replace("(X", "(Z")
        + SCORE
        + "cross_val_score(LogisticRegression(), Z, y, cv=2)\n",
        "cross_val_score(make_pipeline(scaler, LogisticRegression()), X, y, cv=2)\n",
    ),
    "folds of a frame": (
        "LKL103",
        ONE_TABLE + "Z = pd.DataFrame(StandardScaler().fit_transform(X), columns=columns)\n"
        "cross_val_score(LogisticRegression(), Z, y, cv=2)\n",
        'y = df["target"]\ncross_val_score(make_pipeline(StandardScaler(), ',
    ),
    "searches over a table of grids": (
        "LKL103",
        ONE_TABLE + SCALE + 'each = {"a": (LogisticRegression(), {"C": [1]})}\n'
        "for title, (model, grid) in each.items():\n"
        "    GridSearchCV(model, grid, cv=2).fit(X, y)\n",
        ', {f"model__{k}": v for k, v in grid.items()}, cv=2)',
    ),
    "a helper that only reads the rows": (
        "LKL103",
        ONE_TABLE + SCALE + "def judge(rows, scores):\n"
        "    scores.append(len(rows))\njudge(X, [])\n"
        "cross_val_score(LogisticRegression(), X, y, cv=2)\n",
        "make_pipeline(scaler, LogisticRegression()), X_raw, y",
    ),
}
UNSAFE = {
    *(name for name in CASES if name.startswith("oversampling")),
    "codes of the text columns of each table",
    "a column that is scaled apart, and put back",
    "a fill, and then duplicates are dropped",
    "fills that later columns build on",
    "a stack that is sliced, and then split",
    "columns by position",
    "a split with no seed",
    "counts that a later column builds on",
    "a fill by two keys that are no features",
    "a target mean that a later column builds on",
}
# The mark is a forecast, and does not count on a second rewrite.
TWO_FIXES = (
    "before a split, and then before the folds",
    "a table that is split, and also cross-validated",
)
# Oversampling before a split moves the split when rows change, so it has an experiment of its own.
BY_EXPERIMENT = [name for name, (code, *_) in CASES.items() if code != "LKL105"]
# An unseeded split differs from run to run, and with no gap in a column its fill has no effect.
NO_EXPERIMENT = ("a split with no seed", "gaps in the held-out rows alone")


@pytest.mark.parametrize("name", CASES)
def test_the_finding_is_marked_and_goes(name):
    code, program, expected = CASES[name]
    before = findings(IMPORTS + program)
    after = fixed(IMPORTS + program, unsafe=name in UNSAFE)
    assert code in {finding.code for finding in before}
    marks = [finding.unsafe_fixable if name in UNSAFE else finding.fixable for finding in before]
    assert any(marks) or name in TWO_FIXES
    assert expected in after
    assert findings(after) == []
    run_with_real_models(after)


@pytest.mark.parametrize("name", [name for name in BY_EXPERIMENT if name not in NO_EXPERIMENT])
def test_held_out_rows_no_longer_matter(name):
    before = IMPORTS + CASES[name][1]
    assert any(run_experiment(before))
    assert run_experiment(fixed(before, unsafe=True)) == Verdict(leak=False, mismatch=False)


@pytest.mark.parametrize("name", sorted(CASES.keys() - BY_EXPERIMENT))
def test_only_real_rows_are_held_out(name):
    def holds_out_real_rows(program):
        real = {tuple(row) for row in original_rows()[["height", "weight", "speed"]].to_numpy()}
        used = [matrix for fit in record_fits(program, original_rows()) for matrix in fit.used_on]
        return all(tuple(row) in real for matrix in used for row in matrix)

    before = IMPORTS + CASES[name][1]
    assert not holds_out_real_rows(before)
    assert holds_out_real_rows(fixed(before, unsafe=True))
    assert run_experiment(fixed(before, unsafe=True)) == Verdict(leak=False, mismatch=False)


@pytest.mark.parametrize("columns", ['["review"]', "text"])
def test_a_text_column_is_unwrapped(columns):
    before = (
        IMPORTS
        + ONE_TABLE
        + f'text = ["review"]\nwords = ColumnTransformer([("w", CountVectorizer(), {columns})])\n'
        + "assert words.fit_transform(df).shape[0] == len(df)\n"
    )
    with pytest.raises((AssertionError, ValueError)):
        run_with_real_models(before)
    run_with_real_models(fixed(before))
    assert findings(fixed(before)) == []


def test_a_sampler_and_the_step_that_follows_it_keep_their_order():
    before = IMPORTS + ONE_TABLE + OVERSAMPLE + SCALE + SPLIT + SCORE
    assert fixed(before, unsafe=True).endswith(
        SPLIT + "X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)\n"
        "X_train = scaler.fit_transform(X_train)\nX_test = scaler.transform(X_test)\n" + SCORE
    )


def test_a_stratified_split_is_foreseen_exactly():
    before = IMPORTS + (
        'df = pd.read_csv("data.csv")\ndf["scaled"] = df["speed"] / df["speed"].max()\n'
        'df["scaled"] += df["power"]\n'
        'X = df[["scaled"]]\ny = df["target"]\n'
        + SPLIT.replace("random_state", "stratify=y, random_state")
        + SCORE
    )
    run_with_real_models(fixed(before, unsafe=True) + "assert list(X_train.index) == train_rows\n")
