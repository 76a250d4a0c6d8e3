import datetime
import random

import pandas as pd
import pytest

from wordtide.sources import parse_year

WRITTEN = {
    1851: [
        1851,
        1851.0,
        "1851",
        "1851.0",
        "1851,0",
        " 1,851 ",
        "'1851",
        "1851.25",
        "1851-03",
        "1851-03-04",
        "4 March 1851",
        "March 4th, 1851",
        "03/04/1851",
        "4.3.1851",
        "18510304",
        "1851-52",
        "1851–1853",
        "1851/2",
        "spring 1851",
        "1851-03-04T10:15:00+02:00",
        datetime.date(1851, 3, 4),
        pd.Timestamp("1851-03-04"),
    ],
    1850: ["c. 1850", "c1850", "ca.1850", "[1850?]", "1850s", "1850's", "~1850", "AD 1850"],
    -44: ["44 BC", "44 B.C.", "44 BCE", "15 March 44 BC", "-44", "-0044-03-15"],
    -431: ["431-425 BC"],
    -600: ["-600", -600, "−600", "c. 600 BC"],
    79: ["AD 79", "79 CE", "0079", "0079-08-24"],
    800: ["800", "c. 800", "0800-12-25", "25 December 800"],
    2023: [45000, "45000.5", "Wed, 15 Mar 2023 10:00:00 +0000", "Wed Mar 15 10:00:00 -2000 2023"],
}
VAGUE = [
    *("18--", "185-", "18??", "185x", "before 1677", "after 1850", "pre-1900", "<1900", "n.d."),
    *("", " ", None, float("nan"), pd.NaT, "03/04/51", "4-Mar-51", "51", "19th century", "0"),
    *("5th century BC", "1800-1899", "1851-99", "9999", "unknown", True, "1" * 5000, "1850-"),
]


@pytest.mark.parametrize(("year", "value"), [(y, v) for y, vs in WRITTEN.items() for v in vs])
def test_a_written_date_gives_its_year(year, value):
    assert parse_year(value) == year


@pytest.mark.parametrize("value", VAGUE, ids=lambda value: str(value)[:20])
def test_a_vague_date_gives_none(value):
    assert parse_year(value) is None


def test_any_day_in_any_layout_gives_its_year():
    rng = random.Random(1)
    layouts = ["%Y-%m-%d", "%d/%m/%Y", "%m-%d-%Y", "%d %B %Y", "%b %d, %Y", "%Y%m%d", "%Y/%m/%d"]
    layouts += ["%Y-%m", "%d.%m.%Y %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%c", "%m/%d/%Y %I:%M %p"]
    for _ in range(3000):
        moment = datetime.datetime(1000, 1, 1) + datetime.timedelta(rng.uniform(0, 400_000))
        assert parse_year(moment.strftime(rng.choice(layouts))) == moment.year
        short = f"{moment.year % 100:02}"  # Windows refuses %y before 1900
        assert parse_year(moment.strftime(rng.choice(["%d/%m/", "%d %b "])) + short) is None
