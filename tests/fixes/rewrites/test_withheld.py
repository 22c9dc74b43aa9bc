"""A doubtful fix is withheld: the text stays, and so does the finding, unmarked."""

import pytest

from tests.fixes.fixing import IMPORTS, findings, fixed, reasons
from tests.fixes.rewrites.test_rewrites import ONE_TABLE, SCALE, SCORE, SPLIT, TWO_TABLES

UNSEEDED = SPLIT.replace(", random_state=0", "")
FILL = 'df = pd.read_csv("data.csv")\ndf["age"] = df["age"].fillna(df["age"].mean())\n'
TO_MODEL = 'X = df[["age", "speed"]]\ny = df["target"]\n' + SPLIT + SCORE
FITTED = ONE_TABLE + SPLIT + "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
SEARCH = (
    ONE_TABLE + SCALE + 'grid = {"C": [1]}\nsearch = GridSearchCV(LogisticRegression(), grid)\n'
)

CASES = {
    "the table is clustered too": ONE_TABLE + SCALE + "KMeans().fit(X)\n" + SPLIT + SCORE,
    "the table is used by a magic": ONE_TABLE + SCALE + UNSEEDED + SCORE + "%store X\n",
    "the table is used by a function": ONE_TABLE
    + "def show():\n    return X[0, 0]\n"
    + SCALE
    + UNSEEDED
    + SCORE,
    "a filter depends on the column": FILL + 'df = df[df["age"] < 60]\n' + TO_MODEL,
    "gaps are dropped after the fill": FILL + "df = df.dropna()\n" + TO_MODEL,
    "rows are sorted by the column": FILL + 'df.sort_values("age", inplace=True)\n' + TO_MODEL,
    "a new column, and no seed": FILL
    + 'df["speed"] = df["speed"] / df["age"]\n'
    + TO_MODEL.replace(SPLIT, UNSEEDED),
    "a seed that is a generator": FILL
    + 'df["speed"] = df["speed"] / df["age"]\nrng = np.random.RandomState(0)\n'
    + TO_MODEL.replace("=0", "=rng"),
    "the step only runs sometimes": ONE_TABLE
    + "if len(X) > 9:\n    X = StandardScaler().fit_transform(X)\n"
    + UNSEEDED
    + SCORE,
    "no transform for other rows": ONE_TABLE + "X = TSNE().fit_transform(X)\n" + SPLIT + SCORE,
    "two statements on a line": ONE_TABLE + "X = scale(X); print(1)\n" + UNSEEDED + SCORE,
    "a timed statement": ONE_TABLE + "%time X = scale(X)\n" + UNSEEDED + SCORE,
    "an unseen category becomes a gap": ONE_TABLE
    + "from category_encoders import OrdinalEncoder\n"
    + 'X = OrdinalEncoder(handle_unknown="return_nan").fit_transform(df[["city"]])\n'
    + SPLIT
    + SCORE,
    "the held-out rows come first": ONE_TABLE
    + SPLIT
    + "X_test = PCA().fit_transform(X_test)\nX_train = PCA().fit_transform(X_train)\n"
    + SCORE,
    "the second object holds more steps": FITTED
    + "t = make_pipeline(Binarizer(), StandardScaler())\nX_test = t.fit_transform(X_test)\n"
    + SCORE,
    "a second name sees the change": FILL.replace("\n", "\nsame = df\n", 1)
    + TO_MODEL.replace(SPLIT, UNSEEDED)
    + 'same.to_csv("filled.csv")\n',
    "the leading slice is not the one that trains": ONE_TABLE
    + SCALE
    + "preview = X[:k]\nX_train, X_test = np.split(X, [150])\n"
    + "y_train, y_test = np.split(y, [150])\n"
    + SCORE,
    "the vocabularies are of other columns": TWO_TABLES
    + 'a, b = CountVectorizer(), CountVectorizer()\nX_train = a.fit_transform(train["title"])\n'
    + 'X_test = b.fit_transform(test["review"])\n'
    + SCORE,
    "a class that a pipeline cannot clone": ONE_TABLE
    + "class Same:\n    def fit_transform(self, t):\n        return t\n"
    + "X = Same().fit_transform(X)\n"
    + SCALE
    + "cross_val_score(SVC(), X, y)\n",
    "a class that is only known by its name": ONE_TABLE
    + SCALE.replace("Standard", "Bi")
    + SPLIT
    + SCORE,
    "the grid may be a list": SEARCH.replace('{"C": [1]}', "load()") + "search.fit(X, y)\n",
    "the resampled rows train another model": ONE_TABLE
    + "X, y = SMOTE().fit_resample(X, y)\n"
    + SPLIT
    + SCORE
    + "final = LogisticRegression().fit(X, y)\n",
    "two text columns": 'ColumnTransformer([("w", CountVectorizer(), ["a", "b"])]).fit(df)\n',
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_left_alone(name):
    program = IMPORTS + CASES[name]
    found = findings(program)
    assert found
    assert fixed(program) == program
    assert not any(finding.fixable for finding in found)
    assert len(reasons(program)) == len(found)


def test_a_fix_that_only_trades_one_finding_for_another_is_withheld():
    loop = (
        "for fold in KFold().split(X_train):\n"
        "    a, b = fold\n"
        "    LogisticRegression().fit(X_train[a], y_train[a]).score(X_train[b], y_train[b])\n"
    )
    program = IMPORTS + ONE_TABLE + SCALE + SPLIT + loop + SCORE
    assert [(finding.code, finding.fixable) for finding in findings(program)] == [("LKL101", False)]
    assert fixed(program) == program


def test_a_finding_that_stays_does_not_hold_back_another():
    program = (
        IMPORTS
        + ONE_TABLE
        + SPLIT
        + (
            "X_train = MinMaxScaler().fit_transform(X_train)\n"
            "X_test = MinMaxScaler().fit_transform(X_test)\n"
            "xgboost.cv({}, xgboost.DMatrix(X_train, y_train))\n"
        )
        + SCORE
    )
    assert [finding.code for finding in findings(program)] == ["LKL103", "LKL201"]
    assert [finding.code for finding in findings(fixed(program))] == ["LKL103"]


def test_no_level_lets_an_unseen_category_become_a_gap():
    program = IMPORTS + CASES["an unseen category becomes a gap"]
    assert reasons(program, unsafe=True) == ["an unseen category would become a gap"]
