"""A program written against a release still runs."""

import csv
import json
from pathlib import Path

import pytest
from release import surface

CONCEPT_OPTIONS = "threshold size vectors per_slice contextual sample encoder device"


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_all_that_a_release_offered_is_still_there(trained, version):
    released = json.loads(Path(__file__).with_name(f"release-{version}.json").read_bytes())
    today = surface(trained)
    for name, then in released.items():
        ordered, named = today[name]["ordered"], today[name]["named"]
        if "options" in then["named"] and "options" not in named:  # they are now spelled out
            del then["named"]["options"]
            then["named"] |= dict.fromkeys(CONCEPT_OPTIONS.split())
        assert ordered[: len(then["ordered"])] == then["ordered"], name
        kept = {key: x and named[key] for key, x in then["named"].items() if key in named}
        assert kept == then["named"], name


def test_a_csv_file_with_accents_reads_as_plain_utf8(trained, command):
    assert command(f"cfidf '{trained.path}' -c marée=ship -o scores.csv").code == 0
    trained.plot.save(trained.plot.trend({"marée": ["ship"]}), "trend.csv")
    for name, first in {"scores.csv": "id", "trend.csv": "slice"}.items():
        with Path(name).open(encoding="utf-8", newline="") as file:
            row = next(csv.DictReader(file))
        assert (next(iter(row)), row["concept"]) == (first, "marée")
