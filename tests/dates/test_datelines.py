"""Lines that begin with a date, and headlines that only look like it."""

import pytest

from wordtide.dates import written
from wordtide.dates.datelines import date_in


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("March 4, 1998, Wednesday, Late Edition", "1998-03-04"),
        ("Wednesday, Sept. 2, 1998", "1998-09-02"),
        ("mardi 1er décembre 1998", "1998-12-01"),
        ("4 de marzo de 1998", "1998-03-04"),
        ("4. března 1998", "1998-03-04"),
        ("4 marraskuu 1998", "1998-11-04"),
        ("1998 年 3 月 4 日", "1998-03-04"),
        ("June 1998", "1998-06"),
        ("Spring, 1998", "1998"),
        ("Decision 2000", None),
        ("Outlook 2020: a year of doubt", None),
        ("Pro 2000", None),
        ("It was on 4 March 1998", None),
    ],
)
def test_a_line_gives_the_date_that_it_begins_with(line, date):
    assert date_in(line) == date


@pytest.mark.parametrize(("name", "month"), [("fevrier", 2), ("Marz", 3), ("AOUT", 8)])
def test_a_month_may_lack_its_accents(name, month):
    assert written.read(f"4 {name} 1998")[:3] == (1998, month, 4)
