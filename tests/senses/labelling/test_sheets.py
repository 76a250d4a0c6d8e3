import zipfile
from pathlib import Path

import polars as pl
import pytest
from labelled import filled, senses_in, witty

from wordtide import WordtideError


def as_csv(sheet, separator=",", encoding="utf-8", above=""):
    text = above + sheet.write_csv(separator=separator, line_terminator="\r\n")
    return "sheet.csv", text.encode(encoding, "replace")


def as_workbook(sheet):
    sheet.write_excel("draft.xlsx", position="B3")
    return "sheet.xlsx", Path("draft.xlsx").read_bytes()


def with_offsets(sheet, pattern):
    return sheet.with_columns(offset=pl.Series(pattern.format(n) for n in sheet["offset"]))


WAYS = {
    "sorted": lambda x: as_csv(x.sort("sense", "right")),
    "columns moved and in capitals": lambda x: as_csv(x[x.columns[::-1]].rename(str.upper)),
    "only three columns": lambda x: as_csv(x.select("id", "offset", "sense")),
    "European Excel": lambda x: as_csv(x, ";", "cp1252", "sep=;\r\n"),
    "CSV UTF-8": lambda x: as_csv(x, encoding="utf-8-sig"),
    "Unicode text": lambda x: ("sheet.txt", as_csv(x, "\t", "utf-16")[1]),
    "a title above": lambda x: as_csv(x, above="My labels\r\n\r\n"),
    "a workbook": as_workbook,
    "thousands": lambda x: as_csv(with_offsets(x, "{:,}")),
    "decimals": lambda x: as_csv(with_offsets(x, "{:.2f}")),
    "ids made dates": lambda x: as_csv(x.with_columns(id=pl.lit("Jan-00"))),
    "exponents": lambda x: as_csv(with_offsets(x, "{:.5E}").select("id", "offset", "sense")),
    "offsets sorted alone": lambda x: as_csv(x.with_columns(pl.col("offset").sort())),
    "offsets lost": lambda x: as_csv(x.with_columns(offset=pl.lit("#N/A"))),
    "rows twice": lambda x: as_csv(pl.concat([x, x])),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_sheet_is_read_however_it_was_saved(study_of, tmp_path, monkeypatch, way):
    monkeypatch.chdir(tmp_path)
    study = study_of(witty(uses=(16, 16), years=[1800]))
    sheet = filled(study.label("wit", sample=20), "esprit", "drôlerie", None)
    assert sheet["offset"].max() > 1000
    name, content = WAYS[way](sheet)
    Path(name).write_bytes(content)
    assert senses_in(study.label("wit", name)) == senses_in(sheet)


def test_a_workbook_shows_its_passages_whole_and_can_be_stored_again(study, tmp_path):
    path, sheet = tmp_path / "sheet.xlsx", filled(study.label("wit", sample=4), "=joke", "007")
    study.save_table(sheet, path)
    with zipfile.ZipFile(path) as book:
        assert b'wrapText="1"' in book.read("xl/styles.xml")
    assert senses_in(study.label("wit", path)) == senses_in(sheet)


def test_ids_that_a_spreadsheet_altered_find_their_own_documents(study_of):
    texts = {"1.1": "Wit, alpha", "1.10": "Wit, beta", "007": "Wit, гамма", "-x": "Wit, delta"}
    study = study_of({"id": id_, "text": text} for id_, text in texts.items())
    sheet = study.label("wit", sample=4).with_columns(sense="id")
    altered = sheet.with_columns(
        pl.col("id").replace({"1.10": "1.1", "007": "7", "-x": "'-x"}),
        pl.col("right").str.replace("гамма", "?????", literal=True),
        sense=pl.format("of {}", "id"),
    )
    stored = study.label("wit", altered)
    assert dict(stored.select("id", "sense").rows()) == {id_: f"of {id_}" for id_ in texts}


def test_a_picked_use_is_not_taken_for_a_drawn_one_at_the_same_offset(study_of):
    study = study_of({"id": id_, "text": "Wit, again"} for id_ in "ab")
    (drawn,) = study.label("wit", sample=1)["id"]
    other = {"a": "b", "b": "a"}[drawn]
    stored = study.label("wit", [{"id": other, "offset": 0, "sense": "joke"}])
    assert stored.select("id", "chosen").rows() == [(other, "picked")]


def test_case_and_spacing_make_no_new_sense_and_a_typo_is_queried(study, said):
    cells = ["Joke ", "joke", "joke", "jkoe", "good  sense", "Good sense", "?", "UNCLEAR"]
    stored = study.label("wit", filled(study.label("wit", sample=8), *cells))
    assert stored["sense"].to_list() == [
        *["joke", "joke", "joke", "jkoe"],
        *["good sense", "good sense", "unclear", "unclear"],
    ]
    assert said.text.count("a slip") == 1
    assert 'Is "jkoe" (1 label) a slip for "joke"?' in said.text


def test_numbered_senses_are_not_taken_for_typos(study, said):
    study.label("wit", filled(study.label("wit", sample=6), "sense 1", "sense 2", "a", "b"))
    assert "slip" not in said.text


def test_a_blank_erases_nothing_and_a_change_is_reported_and_can_be_undone(study, said):
    sheet = study.label("wit", sample=4)
    study.label("wit", filled(sheet, "a").with_columns(note=pl.lit("=ironic")))
    stored = study.label("wit", filled(sheet, "b", None, None, None))
    assert stored.select("sense", "note").rows() == [("b", "=ironic")] + [("a", "=ironic")] * 3
    assert "changed the sense of 1 use" in said.text
    assert study.label("wit", undo=True)["sense"].to_list() == ["a"] * 4


def test_rows_that_cannot_be_stored_are_named_and_the_rest_are_stored(study, said, tmp_path):
    sheet = filled(study.label("wit", sample=4), "a")
    moved = sheet[0].with_columns(pl.col("offset") + 1, right=pl.lit("Other words"))
    pl.concat([moved, sheet[1:], filled(sheet[3], "b")]).write_csv(tmp_path / "sheet.csv")
    assert senses_in(study.label("wit", tmp_path / "sheet.csv")) == senses_in(sheet[1:3])
    assert "has that id and offset: row 2." in said.text
    assert "different senses: row 5 and row 6." in said.text


def test_a_sheet_that_cannot_be_stored_says_why(study):
    sheet = study.label("wit", sample=4)
    for word, bad, error in [
        ("wit", sheet, "gives no use a sense"),
        ("wit", filled(sheet, "a").drop("offset"), 'no column "offset"'),
        ("wit", filled(sheet, "a", "?????"), "plain CSV"),
        ("town", filled(sheet, "a"), 'drawn for the term "wit"'),
    ]:
        with pytest.raises(WordtideError, match=error):
            study.label(word, bad)
    assert study.label()["labelled"].to_list() == [0]


def test_senses_are_renamed_merged_and_defined(study):
    sheet = filled(study.label("wit", sample=4), "pun", "jest", "mind", "odd")
    study.label("wit", sheet, define={"pun": "a play on words", "JEST": "a remark"})
    stored = study.label("wit", rename=["jest=Joke", "pun=joke", "odd=unclear"])
    assert stored["sense"].to_list() == ["Joke", "Joke", "mind", "unclear"]
    assert stored.facts["senses"] == {"Joke": "a remark; a play on words", "mind": ""}
    assert study.label("wit", sheet).equals(stored)  # the old sheet does not bring them back
    assert study.label("wit", undo=True)["sense"].equals(sheet["sense"])


def test_alpha_is_that_of_the_coincidence_matrix(study, said):
    sheet = study.label("wit", sample=11)
    study.label("wit", filled(sheet, *"aaaabbbbccc"), coder="First")
    assert study.label("wit", sample=0, coder="Second").equals(sheet)
    stored = study.label("wit", filled(sheet[:10], *"aaabbbbbca"), coder="Second")
    # Ten uses have two labels, so n = 20: a 8 times, b 9 and c 3. Two uses are split, and each
    # gives two ordered pairs. Chance gives 20² - 8² - 9² - 3² = 246 unlike pairs in 20 × 19.
    assert stored.facts["alpha"] == pytest.approx(1 - (4 / 20) / (246 / 380))
    assert "(First and Second) agree on 8 of 10 uses: Krippendorff's alpha is 0.69" in said.text
    differing = stored.filter("differs")
    assert differing.select("coder", "sense").rows() == [
        *[("First", "a"), ("Second", "b")],
        *[("First", "c"), ("Second", "a")],
    ]
    assert study.label("wit", coder="second")["sense"].str.join().item() == "aaabbbbbca"

    # A third coder makes the first use a, a, c: 4 unlike pairs, each worth a half. n = 21.
    stored = study.label("wit", filled(sheet[:1], "c").with_columns(coder=pl.lit("Third")))
    expected = (21**2 - 8**2 - 9**2 - 4**2) / (21 * 20)
    assert stored.facts["alpha"] == pytest.approx(1 - (4 + 2) / 21 / expected)


def test_the_command_never_replaces_labels_that_it_has_not_stored(study, command):
    label = f"label '{study.path.as_posix()}' wit"
    assert command(f"{label} --sample 6 -o sheet.csv").code == 0
    sheet = filled(pl.read_csv("sheet.csv"), "joke", "mind")
    sheet.write_csv("sheet.csv")
    refused = command(f"{label} --sample 6 -o sheet.csv")
    assert refused.code == 2
    assert "6 labels that the study lacks" in refused.err
    assert pl.read_csv("sheet.csv").equals(sheet)

    assert "Stored 6 labels" in command(f"{label} sheet.csv --rename mind=sense").err
    assert command(f"{label} --format csv").table["sense"].to_list() == ["joke", "sense"] * 3
    assert "joke" in command(label).out
    assert command(f"{label} --sample 6 -o sheet.csv").code == 0
    assert command(f"label '{study.path.as_posix()}' --format csv").table.rows() == [
        ("wit", "term", 6, 6, "joke, sense")
    ]


SPOILED = {
    "a renamed column": lambda x: filled(x, "joke").rename({"sense": "meaning"}).write_csv(),
    "a bad row": lambda x: filled(x, "joke").write_csv() + "," * 20 + "stray\n",
    "only a note": lambda x: x.with_columns(note=pl.lit("ask again")).write_csv(),
}


@pytest.mark.parametrize("way", SPOILED)
def test_a_sheet_with_work_in_it_is_not_replaced_even_if_it_cannot_be_read(study, command, way):
    Path("sheet.csv").write_text(text := SPOILED[way](study.label("wit", sample=4)), "utf-8")
    done = command(f"label {study.path.as_posix()} wit --sample 4 -o sheet.csv")
    assert "left as it is" in done.err
    assert Path("sheet.csv").read_text("utf-8") == text


def test_the_coder_who_is_named_does_not_replace_the_one_in_the_sheet(study):
    listed = study.label("wit", filled(study.label("wit", sample=2), "a", "a"), coder="First")
    stored = study.label("wit", listed.with_columns(sense=pl.lit("b")), coder="Second")
    assert set(stored.select("coder", "sense").rows()) == {("First", "a"), ("Second", "b")}
