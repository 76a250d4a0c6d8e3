"""Files in formats with no reader: the remedies that `check` prints leave the writers' words."""

from pathlib import Path

import pytest

from wordtide import Study

STORIES = [
    ("Tolls go up", "Mar 14, 1998", "Carts will pay double."),
    ("A new lock", "Jul 21, 2005", "Barges pass the weir."),
    ("Floods recede", "Oct 19, 2012", "The towpath is dry."),
]


@pytest.fixture
def cleaned(command):
    """Adds a file, and runs the worst finding's remedy until there is none."""

    def clean(name, content):
        Path(name).write_text(content, "utf-8")
        command(f"add x.study {name}")
        study, met = Study.open("x.study"), []
        while len(found := study.check()):
            assert found["finding"][0] not in met
            met.append(found["finding"][0])
            outcome = command(found["remedy"][0].removeprefix("wordtide "))
            assert outcome.code == 0, outcome.err
        return study, met

    return clean


def words(study):
    return sorted(
        word for word, n in study.words(top=0).select("word", "count").rows() for _ in range(n)
    )


def test_a_database_export_becomes_its_articles(cleaned):
    records = [
        f"{title}\nAuthor: Reed, Ivo\nPublication info: Canal Post ; Weirton [Weirton]{date}.\n"
        f"https://example.org/view/{n}\nAbstract: None available.\nFull text: {text}\n"
        f"Publication date: {date}\nDocument type: News\nDatabase document ID: {n}\n"
        for n, (title, date, text) in enumerate(STORIES)
    ]
    rule = "_" * 60 + "\n"
    study, met = cleaned("Documents-2024-02-03.txt", rule + rule.join(records) + rule)
    assert met[0] == "many texts"
    assert study.documents()["year"].to_list() == [1998, 2005, 2012]
    own = " ".join(f"{title} {text}" for title, _, text in STORIES)
    assert words(study) == sorted(own.lower().replace(".", "").split())


@pytest.mark.parametrize(
    "entry",
    [
        "{date}\n{text}\n",
        "Headline: {title}\nDate: {date}\n{text}\n",
        "{text}\nPublication date: {date}\nSource: Canal Post\n",
        "{year}-03-14 09:10 <reed> {text}\n",
    ],
    ids=["diary", "records", "trailing records", "chat"],
)
def test_a_file_of_dated_entries_is_divided(entry, cleaned):
    years = list(range(1990, 2002))
    entries = (
        entry.format(title="Tolls", date=f"14 March {year}", year=year, text=STORIES[year % 3][2])
        for year in years
    )
    study, _ = cleaned("entries.txt", "".join(entries))
    assert study.documents()["year"].to_list() == years
    assert len(words(study)) == 4 * len(years)


def test_a_librarys_record_is_set_aside(cleaned):
    fields = {"Title": "Le Canal", "Publisher": "Roseau (Nantes)", "Rights": "Public domain"}
    record = "".join(f"<p><strong>{name} : </strong>{value}</p>" for name, value in fields.items())
    caveat = "<p>The text below comes from OCR, and has errors.</p>"
    study, met = cleaned(
        "a.html", f"<p>Whole record</p>{record}{caveat}<hr><p>Le canal est sec.</p>"
    )
    assert met == ["field labels"]
    assert words(study) == ["canal", "est", "le", "sec"]


def test_an_editions_header_and_page_codes_are_set_aside(cleaned):
    header = "######Corpus#\n#META# bk: كتاب النهر\n#META# pdf: 1\n#META#Header#End#\n"
    study, met = cleaned(
        "risala-ara1", f"{header}# فاض النهر\n~~في الليل PageV01P001\n# ثم ms1 هدأ PageV01P002\n"
    )
    assert met == ["markup", "page marks"]
    assert words(study) == sorted(["فاض", "النهر", "في", "الليل", "ثم", "هدأ"])


def test_a_page_that_was_saved_as_text_loses_its_tags(cleaned):
    page = 'Lock news\n<p class="a">Carts&nbsp;pay &amp; go.</p><p>Barges&nbsp;pass.<br></p>'
    study, met = cleaned("page.txt", page)
    assert met == ["markup"]
    assert words(study) == ["barges", "carts", "go", "lock", "news", "pass", "pay"]


def test_a_text_layer_of_shifted_letters_is_not_language(study_of):
    text = "The barge came down the river with stone for the new bridge at the weir. " * 3
    shifted = "".join(chr(ord(c) - 29) if c.isalpha() else c for c in text)
    assert study_of([shifted]).check()["finding"].to_list() == ["not language"]
    assert study_of([text]).check().is_empty()


@pytest.mark.parametrize(
    "layout",
    [
        "TY  - JOUR\nAU  - Reed, Ivo\nPY  - {year}\nAB  - {text}\nER  - \n",
        "[14-Mar-{short} 09:15 PM] Ivo#1234\n{text}\n",
        "作者：张三\n日期：{year}年3月14日\n正文：{text}\n",
    ],
)
def test_other_records_become_dated_texts(cleaned, layout):
    parts = [layout.format(year=date[-4:], short=date[-2:], text=text) for _, date, text in STORIES]
    study, _ = cleaned("export.txt", "\n".join(parts))
    assert study.documents()["year"].to_list() == [1998, 2005, 2012]
    written = " ".join(text for _, _, text in STORIES)
    assert words(study) == sorted(written.lower().replace(".", "").split())


def test_an_address_takes_no_text_that_has_no_spaces(cleaned):
    lines = [f"人民http://t.cn/Ab{n}，国家发展。" for n in range(3)]
    study, _ = cleaned("posts.txt", "\n".join(lines))
    assert words(study) == sorted(["人民", "国家", "发展"] * 3)
