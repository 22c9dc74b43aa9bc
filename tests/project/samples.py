"""Small projects whose mistakes cross files."""

from tests.scratch import report, write

FILL = "    X = X.fillna(X.mean())\n"
SELECT = "    X = SelectKBest(k=3).fit_transform(X, y)\n"
LOAD = 'table = pd.read_csv("rows.csv")\nX, y = table.drop(columns="y"), table["y"]\n'
SCORE = (
    "X_a, X_b, y_a, y_b = train_test_split(X, y)\nprint(Ridge().fit(X_a, y_a).score(X_b, y_b))\n"
)
TRAIN = "from prep import prepare\n" + LOAD + "X = prepare(X, y)\n" + SCORE  # the call: line 4
# Two stages that share only a file. The fill is on line 2.
FILLED = 'table = pd.read_csv("raw.csv")\ntable = table.fillna(table.mean())\n'
FILLED += 'table.to_csv("clean.csv")\n'
READER = LOAD.replace("rows.csv", "clean.csv") + SCORE


def prep(*steps):
    return "def prepare(X, y):\n" + "".join(steps) + "    return X\n"


def write_all(files):
    for path, text in files.items():
        write(path, text)


def places(*arguments):
    document = report(*arguments)
    assert document["problems"] == []
    findings = document["findings"]
    return [(each["path"].replace("\\", "/"), each["line"], each["code"]) for each in findings]
