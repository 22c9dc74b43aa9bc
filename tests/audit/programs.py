"""Parts of programs to audit."""

from leaklint import audit_paths
from tests.scratch import write

READ = """\
import acme
df = pd.read_csv("homes.csv")
X, y = df.drop(columns="price"), df["price"]
"""
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
TRAIN = "model = Ridge().fit(X_train, y_train)\n"
SCORE = "print(model.score(X_test, y_test))\n"
SCALE = "X = StandardScaler().fit_transform(X)"
SOUND = READ + SPLIT + TRAIN + SCORE
LEAKY = READ + SCALE + "\n" + SPLIT + TRAIN + SCORE
UNSEEN = READ + "X = acme.prepare(X)\n" + SPLIT + TRAIN + SCORE


def audited(text, name="train.py", **options):
    write(name, text)
    audit = audit_paths(name, **options)
    assert [problem for problem in audit.problems if problem.level == "error"] == []
    return audit.scores


def verdicts(text, **options):
    return [score.verdict for score in audited(text, **options)]
