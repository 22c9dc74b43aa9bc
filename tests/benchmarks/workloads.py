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


def long_script(lines):
    blocks = (BLOCK.format(n=n) for n in range(lines // BLOCK.count("\n")))
    return ordinary.IMPORTS + 'df = pd.read_csv("data.csv")\n' + "".join(blocks)


def write_many_files(folder, count):
    """Scripts and notebooks of 200 lines. One in ten leaks, as the report must hold those."""
    folder.mkdir()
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
