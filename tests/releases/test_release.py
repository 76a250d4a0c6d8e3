"""A program written against a release still runs."""

import csv
import json
from pathlib import Path

import pytest
from release import surface

CONCEPT_OPTIONS = "threshold size vectors per_slice contextual sample encoder device"
RELEASES = sorted(Path(__file__).parent.glob("release-*.json"))


@pytest.fixture(scope="module")
def today(trained):
    return surface(trained)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_all_that_a_release_offered_is_still_there(today, release):
    released = json.loads(release.read_bytes())
    for name, then in released.items():
        ordered, named = today[name]["ordered"], today[name]["named"]
        if "options" in then["named"] and "options" not in named:  # they are now spelled out
            del then["named"]["options"]
            then["named"] |= dict.fromkeys(CONCEPT_OPTIONS.split())
        assert ordered[: len(then["ordered"])] == then["ordered"], name
        kept = {key: x and named[key] for key, x in then["named"].items() if key in named}
        assert kept == then["named"], name
        if name.startswith(("study.", "plot.", "web.")):
            needed = {key for key, default in named.items() if default is None}
            assert needed <= then["named"].keys(), f"{name} needs a new argument"


def test_a_csv_file_with_accents_reads_as_plain_utf8(trained, command):
    assert command(f"cfidf '{trained.path}' -c marée=ship -o scores.csv").code == 0
    trained.plot.save(trained.plot.trend({"marée": ["ship"]}), "trend.csv")
    for name, first in {"scores.csv": "id", "trend.csv": "slice"}.items():
        with Path(name).open(encoding="utf-8", newline="") as file:
            row = next(csv.DictReader(file))
        assert (next(iter(row)), row["concept"]) == (first, "marée")
