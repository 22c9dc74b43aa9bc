import re
from html.parser import HTMLParser
from pathlib import Path

from tests.audit.programs import LEAKY, READ, SCALE, SOUND, UNSEEN
from tests.scratch import invoke, posix_only, write

MARKUP = "<img src=x onerror=alert(1)>{{ 7 * 7 }}&amp;"


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.elements, self.text = [], ""
        assert invoke("audit", "--format", "html", "--output-file", "audit.html").exit_code == 0
        self.source = Path("audit.html").read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def having(self, kind):
        return [given for _, given in self.elements if kind in given.get("class", "").split()]


@posix_only
def test_markup_in_a_name_a_string_or_a_comment_stays_text():
    text = LEAKY.replace("homes.csv", f"</code></style>{MARKUP}.csv")
    text = text.replace(SCALE, f"{SCALE}  # noqa - <script>alert(2)</script> \u202e`<b>`")
    write(f'"{MARKUP}.py', text + "x = = '<iframe>'")
    page = Page()
    assert {"img", "script", "iframe"}.isdisjoint(tag for tag, _ in page.elements)
    assert f'"{MARKUP}.py' in page.text
    assert f"</code></style>{MARKUP}.csv" in page.text
    assert "<script>alert(2)</script> \\u202e" in page.text


def test_it_needs_nothing_but_itself_and_each_link_has_its_target():
    for number, text in enumerate((LEAKY, SOUND, UNSEEN, "trainer.train()")):
        write(f"train{number}.py", text)
    page = Page()
    ids = [given["id"] for _, given in page.elements if "id" in given]
    links = {given["href"] for _, given in page.elements if "href" in given}
    assert len(ids) == len(set(ids))
    assert links <= {f"#{name}" for name in ids}
    assert not re.search(r"src=|url\(|@import|<link|<script", page.source)
    assert page.source.lstrip().startswith("<!DOCTYPE html>")


def test_each_box_leads_to_its_line():
    write("train.py", LEAKY)
    page = Page()
    lines = [re.search(rf'id="{box["href"][1:]}".*', page.source)[0] for box in page.having("box")]
    calls = ["read_csv", "fit_transform", "train_test_split", ".fit(", ".score("]
    assert all(call in line for call, line in zip(calls, lines, strict=True))


def test_a_leak_is_drawn_where_it_crosses_and_said_in_words():
    write("train.py", SOUND)
    assert Page().having("leak") == []
    write("train.py", LEAKY)
    page = Page()
    assert len(page.having("leak")) == 1
    assert "leak: it learns from these too" in page.text


def test_the_table_comes_first_with_the_worst_score_on_top():
    write("a.py", SOUND)
    write("b.py", LEAKY)
    page = Page()
    rows = [given["class"] for tag, given in page.elements if tag == "tr" and given]
    assert rows == ["is-leaky", "is-clear"]
    assert page.source.index("<table") < page.source.index("<section")


def test_metrics_of_the_same_predictions_share_a_picture():
    metrics = "p = model.predict(X_test)\n" + "metrics.r2_score(y_test, p)\n" * 3
    write("train.py", SOUND + metrics)
    page = Page()
    assert (len(page.having("is-clear")), len(page.having("lanes"))) == (4 + 1, 1)


def test_a_page_with_no_score_says_so():
    write("train.py", READ)
    assert "nothing to vouch for" in Page().text


def test_many_unknown_scores_are_summed_up_by_their_reason():
    write("train.py", UNSEEN + "model.score(X_test, y_test)\n" * 9)
    assert "10 scores: acme.prepare is out of sight" in Page().text
