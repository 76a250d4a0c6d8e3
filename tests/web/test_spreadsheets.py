"""LibreOffice opens the pages' downloads, and finds the cells of the study's own tables."""

import os
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest
from lxml import etree, html

import wordtide

# What a spreadsheet would run, and so has an apostrophe in front in a CSV file.
FORMULAS = ["=1+1", "-x", "@a", '=HYPERLINK("x")']
# What LibreOffice takes for a number in a CSV file. The manual warns of these.
GUESSED = {"+44": 44, "007": 7, "1e5": 100_000}
PLAIN = [
    *["1/2", "TRUE", "1790-1849", "2020-03", "#N/A", "'tis", "_x0041_", "<r>a</r>"],
    *[
        'she said "no", twice',
        "a;b",
        "two\nlines",
        "wide  apart",
        "שלום עולם",
        "سفينة",
        "船与海",
        "🚢",
    ],
]
TEXTS = [*FORMULAS, *GUESSED, *PLAIN]
HEADING = "=shelf"
ON_A_MAC = "/Applications/LibreOffice.app/Contents/MacOS"
OFFICE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rows = []
    for n, text in enumerate(TEXTS):
        row = {"id": f"d{n}", "title": text, HEADING: text, "year": 1800 + 50 * (n % 2)}
        rows.append(row | {"text": f"{text} ship {'and sail ' * (n % 5)}{text}"})
    study = wordtide.Study.create(tmp_path_factory.mktemp("sheets") / "s.study")
    study.add(rows, copies="all")
    study.slice(every=50)
    return study


@pytest.fixture(scope="module")
def tables(study):
    """By the page that offers each, and the route of its links."""
    return {
        ("/documents", "documents"): study.documents(),
        ("/", "slices"): study.slices(),
        ("/passages?word=ship&order=date", "passages"): study.passages("ship"),
        ("/frequency?words=ship&by=title", "frequency"): study.frequency("ship", by="title"),
        ("/frequency?words=ship&by=title", "plot/frequency"): study.plot.table(
            study.plot.frequency("ship", by="title")
        ),
    }


@pytest.fixture(scope="module")
def opened(study, tables, client_of, tmp_path_factory):
    """The rows that LibreOffice finds in each download, by its route and its ending."""
    folder, client, files = tmp_path_factory.mktemp("downloads"), client_of(study), {}
    for address, route in tables:
        links = html.fromstring(client.get(address).text).xpath("//a[@download]/@href")
        for ending in ("xlsx", "csv"):
            link = next(x for x in links if urlsplit(x).path.endswith(f"api/{route}.{ending}"))
            files[route, ending] = folder / f"{len(files)}.{ending}"
            files[route, ending].write_bytes(client.get(f"/{link}").raise_for_status().content)
    # Written by no one but this test, to show that a formula would be noticed.
    files["unguarded", "csv"] = folder / "unguarded.csv"
    files["unguarded", "csv"].write_text("a,b\n=1+1,x\n")
    convert(files.values(), folder)
    return {name: rows_of(file.with_suffix(".fods")) for name, file in files.items()}


def convert(files, folder):
    """Open each, and save it as a flat OpenDocument file."""
    program = shutil.which("soffice", path=os.pathsep.join([*os.get_exec_path(), ON_A_MAC]))
    assert program, "These tests need LibreOffice Calc. On Debian, scripts/test installs it."
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    # Left to itself it reads CSV as Windows-1252. These are the answers to its import dialog:
    # commas, double quotes, UTF-8, from line 1, US English, and neither of the boxes ticked.
    reading = "--infilter=:44,34,76,1,,1033,false,false"
    saving = ["--convert-to", "fods", "--outdir", folder]
    command = [program, profile, "--headless", reading, *saving, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=600)


def rows_of(path):
    rows = []
    for row in etree.parse(path).iter(f"{TABLE}table-row"):
        cells = []
        for cell in row:
            cells += [value_of(cell)] * int(cell.get(f"{TABLE}number-columns-repeated", 1))
        if any(cell is not None for cell in cells):
            rows += [cells] * int(row.get(f"{TABLE}number-rows-repeated", 1))
    return rows


def value_of(cell):
    kind = cell.get(f"{OFFICE}value-type")
    if cell.get(f"{TABLE}formula") not in (None, "of:=TRUE()", "of:=FALSE()"):
        return f"<the formula {cell.get(f'{TABLE}formula')}>"
    if kind == "string":
        for spaces in cell.iter(f"{TEXT}s"):
            spaces.text = " " * int(spaces.get(f"{TEXT}c", 1))
        return "\n".join("".join(line.itertext()) for line in cell.iter(f"{TEXT}p"))
    if kind == "float":
        return float(cell.get(f"{OFFICE}value"))
    if kind == "boolean":
        return cell.get(f"{OFFICE}boolean-value") == "true"
    return kind and f"<a {kind}>"


def from_csv(value):
    """What the manual says becomes of a cell in a CSV file."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    if value in ("1800", "1850"):  # the names of slices
        return int(value)
    if value in GUESSED:
        return GUESSED[value]
    if value in ("007 ", " 007", "1e5 "):  # beside a passage's match
        return GUESSED[value.strip()]
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def is_same(cell, value):
    if isinstance(value, float):
        return cell == pytest.approx(value, rel=1e-12)
    return cell == value or (cell is None and value == "")


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_downloads_hold_the_cells_of_the_studys_tables(tables, opened, ending):
    changed = set()
    for (_, route), table in tables.items():
        for cells, row in zip(opened[route, ending], [table.columns, *table.rows()], strict=True):
            assert not any(cells[table.width :])
            for cell, value in zip(cells[: table.width], row, strict=True):
                if not is_same(cell, from_csv(value) if ending == "csv" else value):
                    changed.add((route, value, cell))
    assert not changed, "\n".join(sorted(map(repr, changed)))


def test_the_tables_have_every_kind_of_text_and_a_formula_would_be_seen(tables, opened):
    documents = tables["/documents", "documents"]
    assert set(documents["title"]) == set(documents[HEADING]) == set(TEXTS)
    assert opened["unguarded", "csv"][1][:2] == ["<the formula of:=1+1>", "x"]
