"""The warning that the default comparison uses a thin end of the corpus."""

from collections import Counter

import numpy as np
import pytest
from corpora import QUICK

import wordtide
from wordtide.compare.comparison import Comparison
from wordtide.compare.thin_ends import warn_of_thin_ends
from wordtide.runtime.messages import Option
from wordtide.runtime.notes_and_progress import watching
from wordtide.web import write_report

VOCABULARY = [a + b + c for a in "bdfgklmnprst" for b in "aeiou" for c in "bdgkmp"]
ZIPF = 1 / np.arange(1, len(VOCABULARY) + 1)


def rows_of(sizes):
    """Eight documents every 50 years from 1700, which have these many words together."""
    rng = np.random.default_rng(0)
    return [
        {
            "author": f"{n} {author}",
            "year": 1700 + 50 * n,
            "text": " ".join(rng.choice(VOCABULARY, size // 8, p=ZIPF / ZIPF.sum())),
        }
        for n, size in enumerate(sizes)
        for author in range(8)
    ]


def warnings_of(study, start=None, end=None):
    with watching() as watch:
        warn_of_thin_ends(Comparison.between(study._corpus, start, end, {}))
    return watch.notes


@pytest.mark.parametrize(
    ("sizes", "better"),
    [
        ([3000, 12_000, 12_000, 12_000], ("1750", "1850")),
        ([12_000, 12_000, 12_000, 3000], ("1700", "1800")),
        ([3000, 3000, 12_000, 12_000, 3000], ("1800", "1850")),
        ([9000, 12_000, 12_000, 9000], None),
        ([3000, 3000, 40_000, 3000], None),  # one large slice makes no comparison better
        ([12_000, 3000, 12_000], None),
        ([3000, 12_000], None),
    ],
)
def test_only_thin_ends_are_given_up(study_of, sizes, better):
    study = study_of(rows_of(sizes))
    study.slice(every=50)
    advice = [said.advice.mentions for said in warnings_of(study)]
    assert advice == ([[Option("start", better[0]), Option("end", better[1])]] if better else [])


@pytest.fixture(scope="module")
def thin(tmp_path_factory):
    study = wordtide.Study.create(tmp_path_factory.mktemp("thin") / "thin.study")
    study.add(rows_of([3000, 12_000, 12_000]))
    study.slice(every=50)
    study.train(**QUICK)
    return study


def test_a_slice_that_was_asked_for_is_not_questioned(thin):
    assert not warnings_of(thin, start=1700)
    assert warnings_of(thin, end=1800)


def test_the_warning_counts_rightly_and_reaches_every_front_end(thin, command, client_of, tmp_path):
    uses = {year: Counter() for year in (1700, 1750, 1800)}
    for row in rows_of([3000, 12_000, 12_000]):
        uses[row["year"]].update(row["text"].split())
    now, better = (
        sum(count >= 20 for count in (uses[year] & uses[1800]).values()) for year in (1700, 1750)
    )
    text = (
        f"There is little text in 1700, so this comparison rests on {now} words with 20 uses in "
        f"both slices. From 1750 to 1800 there are {better}."
    )
    assert f"{text} Compare those with --from 1750 --to 1800." in command(f"drift {thin.path}").err
    page = client_of(thin).get("/changes").text
    assert f"{text} Compare those with “From: 1750” “To: 1800”." in page
    write_report(thin, tmp_path / "report.html", top=1)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert text in report.partition('id="findings"')[2].partition("</section>")[0]
