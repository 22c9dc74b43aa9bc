"""Whichever way the options lead to a leak, some run takes that way."""

import pytest

from leaklint.domain.extensions import Extensions
from leaklint.flow.interpreter import interpret
from leaklint.libraries.knowledge import Knowledge
from leaklint.sources import parse_source
from tests.checks.marked import expected, reported

START = """
args = parser.parse_args()
df = pd.read_csv("homes.csv")
X, y = df.drop(columns="price"), df["price"]
def double(X): return X * 2
def triple(X): return X * 3
"""
SCORE = "score(X)"
SCORING = """
def score(X):
    a, b, c, d = train_test_split(X, y)
    print(Ridge().fit(a, c).score(b, d))
"""
LEAK = "X = StandardScaler().fit_transform(X)  # expect: LKL101"
SAFE = "X = StandardScaler().fit_transform(X)"
SCALE = f"def scale(X):\n    {LEAK}\n    return X\n"
MANY = range(70)

WAYS = {
    "flag cleared": f"on = True\nif args.raw: on = False\nif on: {LEAK}",
    "flag set in else": f"on = False\nif args.a: X = X * 2\nelse: on = True\nif on: {LEAK}",
    "flag cleared beside work": f"on = 1\nif args.a: on = 0; X = X * 2\nif on: {LEAK}",
    "flag set, then cleared": f"on = False\nif args.a: on = True\nif args.b: on = False\n"
    f"if on: {LEAK}",
    "two flags cleared": f"p = q = True\nif args.a: p = False\nif args.b: q = False\n"
    f"if p and q: {LEAK}",
    "flag in a dict": f"o = {{'on': True}}\nif args.raw: o['on'] = False\nif o['on']: {LEAK}",
    "flag passed on": f"def prepare(X, wanted):\n    if wanted: {LEAK}\n    return X\n"
    "on = True\nif args.raw: on = False\nX = prepare(X, on)",
    "flag returned": f"def on():\n    if args.a: return True\n    return False\nif on(): {LEAK}",
    "flag in an expression": f"{SCALE}on = True\nif args.raw: on = False\n"
    "X = scale(X) if on else X",
    "flag set by a handler": "try:\n    import fast\n    slow = False\nexcept ImportError:\n"
    f"    slow = True\nif slow: {LEAK}",
    "mode named in a chain": "if args.a: mode = 'a'\nelif args.b: mode = 'b'\nelse: mode = 'c'\n"
    f"if mode == 'c': {LEAK}",
    "step undone by an option": f"raw = X\n{LEAK}\nif args.raw: X = raw",
    "handler does the work": f"try: X = cached()\nexcept OSError: {LEAK}",
    "many separate modes": "".join(f"if args.mode == 'm{n}': X = X * {n}\n" for n in range(30))
    + f"if args.mode == 'z': {LEAK}",
    "long chain": "if args.mode is None: X = X * 2\n"
    + "".join(f"elif args.mode == 'm{n}': X = X * {n}\n" for n in range(40))
    + f"else: {LEAK}",
    "mode that is also true": f"if args.mode == 'z':\n    if args.mode: {LEAK}",
    "mode sought in a loop": f"{SCALE}for name, f in [('a', double), ('b', triple), ('z', scale)]:"
    "\n    if args.mode == name: X = f(X)",
    "many cases": "match args.mode:\n"
    + "".join(f"    case 'm{n}': X = X * {n}\n" for n in range(30))
    + f"    case _: {LEAK}",
    "case with alternatives": "match args.mode:\n    case 'a' | 'b': pass\n    case None: pass\n"
    f"    case 'c' | 'd' if args.a: {LEAK}",
    "case after a guard": f"match args.mode:\n    case m if args.a: pass\n    case _: {LEAK}",
    "case of a pair": "match args.a, args.b:\n    case (True, _): X = X * 2\n"
    f"    case (_, 'x'): pass\n    case (_, 'z'): {LEAK}",
    "case of a flag": "mode = 'z'\nif args.a: mode = 'a'; X = X * 2\nmatch mode:\n"
    f"    case 'a': pass\n    case 'z': {LEAK}",
    "dict with a default": f"{SCALE}X = {{'a': double, 'b': triple}}.get(args.mode, scale)(X)",
    "dict with none": "step = {'a': None, 'b': Normalizer(), 'z': StandardScaler()}[args.mode]\n"
    "if step: X = step.fit_transform(X)  # expect: LKL101",
    "dict of tables": f"{SCALE}X = {{'a': X, 'b': X * 2, 'z': scale(X)}}[args.mode]",
    "dict in a loop": f"{SCALE}steps = {{'a': double, 'b': triple, 'z': scale}}\n"
    "for name in args.steps: X = steps[name](X)",
    "dict of settings": "o = {'a': {'on': 0}, 'b': {'on': 0}, 'z': {'on': 1}}[args.mode]\n"
    f"if o['on']: {LEAK}",
    "list by an option": f"{SCALE}X = [double, triple, scale][args.level](X)",
    "list by a counter": f"{SCALE}steps = [double, triple] * 3 + [scale]\n"
    "for n in range(7): X = steps[n](X)",
    "method by its name": "class Steps:\n    def do_a(self, X): return X\n"
    f"    def do_z(self, X):\n        {LEAK}\n        return X\n"
    "X = getattr(Steps(), f'do_{args.mode}')(X)",
    "last of many functions": SCALE
    + f"for f in [{''.join(f'lambda X: X * {n}, ' for n in MANY)}scale]: X = f(X)",
    "last of many pairs": f"for c, on in {[(n, False) for n in MANY] + [(1, True)]}:\n"
    f"    if on: {LEAK}",
    "last of many names": f"for o in {[{'name': f'n{n}'} for n in MANY]}:\n"
    f"    if o['name'] == 'n69': {LEAK}",
    "largest of many numbers": f"for o in {[{'k': n} for n in MANY]}:\n    if o['k'] > 65: {LEAK}",
    "after loops within loops": f"n = {list(range(40))}\nfor a in n:\n for b in n:\n"
    f"  for c in n: d = a\nif args.a: X = X * 2\nelse: {LEAK}",
}
WITH_SCORES = {
    "scored under another option": f"if args.a: X = X * 2\nelse: {LEAK}\n"
    "if args.b: score(X)\nelse: X.to_csv('out.csv')",
    "scored past an early return": f"def main(X):\n    if args.a: X = X * 2\n    else: {LEAK}\n"
    "    if args.b: return X.to_csv('out.csv')\n    score(X)\nmain(X)",
    "scored under a flag": "on, go = False, True\nif args.a: on = True\nif args.b: go = False\n"
    f"if on: {LEAK}\nif go: score(X)",
    "never in one run": f"if args.mode == 'a': {SAFE}\nif args.mode == 'b': score(X)",
    "flags that exclude each other": "on, go = True, False\nif args.a: on, go = False, True\n"
    f"if on: {SAFE}\nif go: score(X)",
    "key that excludes the score": f"def scale(X):\n    {SAFE}\n    return X\n"
    "X = {'a': scale, 'b': double}[args.mode](X)\nif args.mode == 'b': score(X)",
    "case that no constant takes": f"match 'a':\n    case 'b' | 'c': {SAFE}\nscore(X)",
}
PROGRAMS = {**{name: f"{way}\n{SCORE}" for name, way in WAYS.items()}, **WITH_SCORES}


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_way_is_taken(name):
    text = START + SCORING + PROGRAMS[name]
    assert reported(text) == expected(text)


def runs_of(text):
    return len(interpret(parse_source(text, "case.py"), Knowledge(Extensions()), None))


def test_constants_set_in_arms_cost_no_run_where_there_is_no_model():
    arms = "".join(f"    if options.a{n}: size{n} = {n}\n" for n in range(20))
    assert runs_of(f"def draw(options):\n{arms}") == runs_of("def draw(options): pass")


def test_independent_options_share_their_runs():
    arms = "".join(f"if args.a{n}: X = X * 2\nelse: X = X * 3\n" for n in range(20))
    assert runs_of(START + SCORING + arms + SCORE) == runs_of(START + SCORING + SCORE) + 1
