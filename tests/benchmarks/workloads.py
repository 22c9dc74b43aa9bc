"""Generated input for the linter's benchmark."""

import base64
import json
import random

from tests.sources import ordinary_files as ordinary

# Every block builds on the table of the one before, and has one leak of its own.
BLOCK = """\
def add_ratio_{n}(table):
    table["ratio_{n}"] = table["a_{n}"] / (table["b_{n}"] + 1)
    return table

df = add_ratio_{n}(df)
for column in ["a_{n}", "b_{n}"]:
    df[column] = df[column].fillna(0)
if len(df) > {n}:
    print(df.describe())

X_{n} = df.drop(columns="target")
scaler_{n} = StandardScaler()
scaled_{n} = scaler_{n}.fit_transform(X_{n})
X_train, X_test, y_train, y_test = train_test_split(
    scaled_{n}, df["target"], random_state={n}
)
model_{n} = LogisticRegression(C={n} + 1)
model_{n}.fit(X_train, y_train)
print(model_{n}.score(X_test, y_test))

"""
LEAK = """\
X_{0} = pd.read_csv("data_{0}.csv")
y_{0} = X_{0}.pop("target")
X_{0} = StandardScaler().fit_transform(X_{0})
A_{0}, B_{0}, a_{0}, b_{0} = train_test_split(X_{0}, y_{0}, random_state=0)
print(LogisticRegression().fit(A_{0}, a_{0}).score(B_{0}, b_{0}))
"""


def long_script(lines):
    blocks = (BLOCK.format(n=n) for n in range(lines // BLOCK.count("\n")))
    return ordinary.IMPORTS + 'df = pd.read_csv("data.csv")\n' + "".join(blocks)


def write_long_script(folder, lines):
    (folder / "long.py").write_text(long_script(lines))


def write_many_leaks(folder, count):
    """Each has a safe fix."""
    (folder / "leaks.py").write_text(ordinary.IMPORTS + "".join(map(LEAK.format, range(count))))


def write_star_chain(folder, count):
    """Each module star-imports the three before it, and a script uses the last."""
    for number in range(count):
        imports = [f"from part_{earlier} import *" for earlier in range(number)[-3:]]
        step = f"def step_{number}(X_train):\n    return X_train.dropna()\n"
        (folder / f"part_{number}.py").write_text("\n".join([*imports, step]))
    (folder / "train.py").write_text(f"from part_{count - 1} import *\n" + ordinary.WHOLE)


def write_long_list(path, megabytes):
    path.write_text("weights = [" + "1," * (megabytes * 10**6 // 2) + "]\n" + ordinary.WHOLE)


def write_many_files(folder, count):
    """Scripts and notebooks of 200 lines. One in ten leaks, as the report must hold those."""
    leaky = long_script(200)
    clean = leaky.replace(".fit_transform(", ".describe(").replace("scaler_", "helper_")
    clean = clean.replace("StandardScaler()", "make_helper()")
    for number in range(count):
        text = f"# {number}\n" + (leaky if number % 10 == 0 else clean)
        if number % 2:
            content = json.dumps(ordinary.notebook(*text.split("\n\n")), indent=1)
            (folder / f"{number}.ipynb").write_text(content)
        else:
            (folder / f"{number}.py").write_text(text)


def write_heavy_notebook(path, megabytes):
    """Half images and half the short lines of one long log, with an emoji, which widens a `str`."""
    half = megabytes * 10**6 // 2
    image = base64.b64encode(random.Random(0).randbytes(75_000)).decode()
    plot = {"output_type": "display_data", "metadata": {}, "data": {"image/png": image}}
    log = {"output_type": "stream", "name": "stdout", "text": ["📈 loss 0.12345\n"] * (half // 28)}
    plots = [ordinary.cell("df.plot()", outputs=[plot])] * (half // len(image))
    document = ordinary.around(*plots, ordinary.cell(ordinary.LEAK, outputs=[log]))
    with path.open("w", encoding="utf-8") as file:
        json.dump(document, file, indent=1, ensure_ascii=False)
