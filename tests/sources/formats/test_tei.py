"""TEI as editions and parliaments write it, and Hansard."""

import pytest

import wordtide


def tei(body, header="", source="", more="", names="<author>Author A</author>"):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt>{names}'
        f'</titleStmt><publicationStmt><date when="2019"/></publicationStmt><sourceDesc>{source}'
        f"</sourceDesc></fileDesc>{header}</teiHeader>{more}<text><body>{body}</body></text></TEI>"
    )


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('har<gap extent="1 letter"><desc>•</desc></gap>our and <gap/>ide', "harꞏour and ꞏide"),
        ('one <gap/> two<gap extent="3 words"/>three', "one two three"),
        ('Ha-<lb/>\n<fw type="catch">fen</fw><lb/>\n<pb n="2"/>\nfen', "Hafen"),
        ('har‑\n<lb break="no"/>bour har<pb/>bour har-<pb/>bour', "harbour harbour harbour"),
        ('har<g ref="char:EOLhyphen"/>\n<pb/>bour', "harbour"),
        ("ends.<pb/>Begins and <pb/>goes on<fw>7</fw> <lb/>so", "ends. Begins and goes on\nso"),
        ("Ein-<lb/>und Nord-<lb/>Ost", "Ein-\nund Nord-\nOst"),
        ('Ha-<lb/><note place="foot">Siehe oben.</note><pb/>fen', "Hafen"),
        ('the<pb break="yes"/>page', "the\npage"),
        ("wal<subst>\n <del>l</del>\n <add>k</add>\n</subst>ed on", "walked on"),
        ("gov<choice> <sic>a</sic> <corr>e</corr> </choice>rnment", "government"),
        ("a <app><rdg>quick</rdg><rdg>swift</rdg></app> fox", "a quick fox"),
        ("a <app><rdg>quick</rdg><lem>swift</lem><wit>B</wit></app> fox", "a swift fox"),
    ],
)
def test_words_stay_whole(load, write, body, text):
    assert load(write("a.xml", tei(f"<p>{body}</p>")))["text"] == [text]


NOTED = """<p>The tide<note>An editor's.</note>, a neap<note place="inline">so low</note>fell.</p>
<div type="footnotes"><head>Notes</head><note place="end">See above.</note></div>"""


def test_notes_are_read_only_when_asked(load, write):
    path = write("a.xml", tei(NOTED))
    assert load(path)["text"] == ["The tide, a neap so low fell."]
    assert "--footnotes" in load(path).noted("part unread")["a.xml"]
    whole = load(path, footnotes=True)
    assert whole["text"] == ["The tide, a neap so low fell.\n\nAn editor's.\n\nNotes\n\nSee above."]
    assert not whole.noted("part unread")


PLAY = """<TEI><teiHeader/><text><front><titlePage>A Comedy</titlePage></front><body>
<castList><castItem>Pilot</castItem></castList><div type="scene"><head>First Scene</head>
<sp><speaker>Pilot</speaker><l>The river<stage>points</stage>is frozen,</l><l>and we must walk.</l>
</sp></div><trailer>Curtain</trailer></body><back><div type="notes"><note>Ice.</note></div>
<div type="advert">New plays</div></back></text></TEI>"""
SPOKEN = "The river is frozen and we must walk"


@pytest.mark.parametrize(
    ("skip", "words"),
    [
        (None, SPOKEN),
        ("default, .scene", "A Comedy Pilot Curtain New plays"),  # Nothing else would be left.
        (
            ["front", "castList", "stage", ".advert"],
            f"First Scene Pilot {SPOKEN} Curtain",
        ),
        ("div.scene,<front>", "Pilot Curtain New plays"),
    ],
)
def test_a_play_is_read_without_the_parts_around_its_speeches(load, write, skip, words):
    loaded = load(write("a.xml", PLAY), skip=skip)
    assert not loaded.noted("unused option")
    assert " ".join(loaded.words()[0]) == words


def test_parts_are_reported_with_their_size_and_can_all_be_read(load, write):
    folder = write("f", {"a.xml": PLAY, "b.xml": PLAY})
    loaded = load(folder, footnotes=True)
    assert loaded["text"][0].endswith("walk.\n\nIce.")
    assert "front matter (2 words)" in loaded.noted("parts left out")["a.xml"]
    (note,) = loaded.problems.notes()
    assert str(note.text).startswith("2 files read without back matter (4 words), front matter (4")
    for nothing in ("none", "", []):
        whole = load(folder, skip=nothing)
        assert len(whole.words()[0]) == 18
        assert not whole.noted("parts left out")
    assert list(load(folder, skip="stage,speakr").noted("unused option")) == ["--skip speakr"]
    with pytest.raises(wordtide.WordtideError, match="names of elements"):
        load(folder, skip="div[1]")


def test_prose_keeps_its_headings_and_a_title_page_alone_is_the_text(load, write):
    novel = tei("<head>Thaw</head><p>They acted it all evening.</p><sp><p>Alas.</p></sp>")
    assert load(write("a.xml", novel)).words()[0][0] == "Thaw"
    sheet = load(write("b.xml", "<TEI><teiHeader/><text><front>Wanted</front></text></TEI>"))
    assert (sheet["text"], sheet.noted("parts left out")) == (["Wanted"], {})


def test_a_study_knows_which_parts_its_documents_lack(write, tmp_path):
    def parts():
        return dict(study.info().iter_rows())["parts_left_out"]

    study, play = wordtide.Study.create(tmp_path / "study"), write("1790.xml", PLAY)
    study.add(play, skip=["speaker", "stage"])
    assert parts() == "speakers’ labels, stage directions"
    study.add(play, skip="none")
    assert (parts(), study.documents()["tokens"].to_list()) == (None, [18])


def test_a_translation_is_the_text_only_where_no_original_stands_above_it(load, write):
    english = '<div type="translation"><p>Ebb.</p></div>'
    both = write("a.xml", tei(f'<div type="letter"><p>Ebbe.</p></div>{english}'))
    assert load(both)["text"] == ["Ebbe."]
    assert load(both, footnotes=True)["text"] == ["Ebbe.\n\nEbb."]
    assert load(write("b.xml", tei(english)))["text"] == ["Ebb."]


def test_a_letter_has_its_recipient_and_no_finer_a_date_than_is_known(write, tmp_path):
    def letter(first, last):
        sent = f'<placeName>Leith</placeName><date notBefore="{first}" notAfter="{last}"/>'
        return tei(
            f"<p>{last}</p>",
            header=f'<correspDesc><correspAction type="sent">{sent}</correspAction><correspAction '
            'type="received"><persName>Reader B</persName></correspAction></correspDesc>',
        )

    ends = {"a": "1877-01-05", "b": "1877-01-31", "c": "1877-06-30", "d": "1878-02-01"}
    study = wordtide.Study.create(tmp_path / "study")
    study.add(write("f", {f"{n}.xml": letter("1877-01-05", end) for n, end in ends.items()}))
    documents = study.documents().sort("id")
    assert documents["iso_date"].to_list() == ["1877-01-05", "1877-01", "1877", "1877"]
    assert documents.select("recipient", "sent_from").unique().rows() == [("Reader B", "Leith")]


def test_each_author_counts_once(load, write):
    names = "<author>Author A</author><author>Author\n A</author><author>Author B</author>"
    source = "<biblFull><titleStmt><author>A., Author</author></titleStmt></biblFull>"
    loaded = load(write("a.xml", tei("<p>x</p>", source=source, names=names)))
    assert loaded["author"] == ["Author A; Author B"]


EDITION = "<bibl><author>Author A</author><editor>Editor B</editor><date>1965</date></bibl>"
BOUGHT = '<acquisition>Bought <date when="1923"/></acquisition>'
EVENTS = """<standOff><listEvent><event type="print" when="1603"/>
<event type="written" notAfter="1601"/>
<event type="premiere" when="1602-07"/></listEvent></standOff>"""


@pytest.mark.parametrize(
    ("name", "parts", "year"),
    [
        ("a.xml", {"source": "<bibl><date>1965</date></bibl>", "more": EVENTS}, 1601),
        ("a.xml", {"source": EDITION}, None),
        ("a.xml", {"source": '<bibl type="digitalSource"><date>2001</date></bibl>'}, None),
        ("a.xml", {"source": "<date>1897</date>", "names": "<author>A, 1583-1655</author>"}, None),
        ("a.xml", {"source": "<date>1657</date>", "names": "<author>A, 1583-1655</author>"}, 1657),
        ("a.xml", {"source": f'<origin when="1650"/>{BOUGHT}'}, 1650),
        ("a.xml", {"source": EDITION + BOUGHT}, None),
        ("1817/a.xml", {"source": "<bibl><date>1897</date></bibl>"}, 1817),
    ],
)
def test_the_date_is_that_of_the_work(load, write, name, parts, year):
    loaded = load(write("f", {name: tei("<p>x</p>", **parts)}))
    assert loaded["year"] == [year]
    assert bool(loaded.noted("undated")) == (year is None)


def test_a_corpus_gives_its_texts(load, write):
    first = tei("<p>Ebb.</p>", source="<date>1850</date>")
    second = tei("<p>Flood.</p>", source="<date>1900</date>", names="")
    header = "<teiHeader><titleStmt><author>Author C</author></titleStmt></teiHeader>"
    loaded = load(write("a.xml", f"<teiCorpus>{header}{first}{second}</teiCorpus>"))
    assert loaded.rows("id", "year", "author", "text") == [
        ("a.xml:1", 1850, "Author A", "Ebb."),
        ("a.xml:2", 1900, "Author C", "Flood."),
    ]


SITTING = tei(
    """<head>Ports</head><u xml:id="u1" who="#S1" ana="#chair"><seg>The harbour is silted.</seg>
    <note>Cheers</note><seg>Dredge it.</seg></u>
    <u xml:id="u2" who="#S2"><seg><w lemma="boat">Boats</w><w lemma="sink">sank</w></seg></u>""",
    header='<profileDesc><settingDesc><date when="2017-09-07"/></settingDesc></profileDesc>',
)
PEOPLE = """<listPerson><person xml:id="S1"><persName><forename>Speaker</forename>
<surname>One</surname></persName><sex value="F"/><affiliation ref="#parliament.HC"/>
<affiliation ref="#party.Old" to="2016"/><affiliation ref="#party.New" from="2016-02"/>
</person></listPerson>"""


def test_parlamint_gives_speeches_with_their_speakers(load, write, tarred):
    files = {"2017/ParlaMint-XX_2017.xml": SITTING, "ParlaMint-XX-listPerson.xml": PEOPLE}
    for source in write("f", files), write("f.tgz", tarred(files, "gz")):
        loaded = load(source)
        assert loaded.rows("author", "year", "party", "sex", "role", "text") == [
            ("Speaker One", 2017, "New", "F", "chair", "The harbour is silted.\n\nDredge it."),
            ("S2", 2017, None, None, None, "Boats sank"),
        ]
    assert load(source, lemmas=True, keep_annotation=False)["text"][1] == "boat sink"


def test_a_party_is_what_the_list_of_organisations_says(load, write):
    roles = {
        "PO7": ("parliamentaryGroup", "Quay"),
        "Q105": ("politicalParty", "Ferry"),
        "party.LAB": ("politicalParty", "Harbour"),
        "group.ports": ("commission", "Ports"),
    }
    organisations = "".join(
        f'<org xml:id="{id_}" role="{role}"><orgName full="yes">The {name} Party</orgName>'
        f'<orgName full="abb">{name}</orgName></org>'
        for id_, (role, name) in roles.items()
    )
    memberships = [["Q105", "PO7"], ["group.ports", "Q105"], ["party.LAB"], ["group.ports"]]
    people = speeches = ""
    for n, ids in enumerate(memberships):
        affiliations = "".join(f'<affiliation ref="#{id_}" from="2017"/>' for id_ in ids)
        people += f'<person xml:id="p{n}">{affiliations}</person>'
        speeches += f'<u who="#p{n}">Aye.</u>'
    files = {
        "2020/a.xml": tei(speeches, header='<settingDesc><date when="2020-01-02"/></settingDesc>'),
        "ParlaMint-XX-listOrg.xml": f"<listOrg>{organisations}</listOrg>",
        "ParlaMint-XX-listPerson.xml": f"<listPerson>{people}</listPerson>",
    }
    assert load(write("f", files))["party"] == ["Quay", "Ferry", "Harbour", None]


def test_parlamints_plain_text_meets_its_table(load, write):
    ids = [f"ParlaMint-XX_2017-09-07.u{n}" for n in (1, 2)]
    table = "Text_ID\tID\tBody\tSubcorpus\tSpeaker_name\n"
    table += "".join(f"day\t{id_}\tLower house\tx\tSpeaker {n}\n" for n, id_ in enumerate(ids, 1))
    folder = write("f", {"a.txt": f"{ids[0]}\tAye. [[Cheers]]\n{ids[1]}\tNo.\n", "a.tsv": table})
    assert load(folder)["text"] == ["Aye.", "No."]
    loaded = load(folder, metadata=folder / "a.tsv")
    assert loaded.rows("author", "year") == [("Speaker 1", 2017), ("Speaker 2", 2017)]


PUBLIC_WHIP = """<publicwhip><major-heading>Transport</major-heading><minor-heading>Ports
</minor-heading><speech id="uk.org.publicwhip/debate/2023-03-28d.1.1" speakername="Speaker 1">
<p>Dredge <phrase>it</phrase>.</p></speech><division><mpname>Speaker 3</mpname></division>
<speech id="uk.org.publicwhip/debate/2023-03-28d.1.2" speakername="Speaker 2"><p>No.</p></speech>
</publicwhip>"""
HISTORIC = """<hansard><titlepage><p>Printed</p></titlepage><housecommons>
<date format="1803-11-22">Tuesday</date><debates><section><title>Ports</title>
<p><member>Speaker 1</member><membercontribution>: Dredge <col>4</col></membercontribution></p>
<quote>it.</quote><p><member>Speaker 2</member><membercontribution>No.</membercontribution></p>
</section></debates></housecommons></hansard>"""


@pytest.mark.parametrize(("source", "year"), [(PUBLIC_WHIP, 2023), (HISTORIC, 1803)])
def test_hansard_gives_speeches(load, write, source, year):
    loaded = load(write("a.xml", source))
    assert loaded.rows("title", "author", "year") == [("Ports", f"Speaker {n}", year) for n in "12"]
    assert loaded.words() == [["Dredge", "it"], ["No"]]


def test_a_speech_that_a_later_file_corrects_counts_once(load, write):
    own = "uk.org.publicwhip/debate/2023-03-28"
    old = f"""<publicwhip><gidredirect oldgid="{own}c.1.1" newgid="{own}d.1.1"/>
    <speech id="{own}c.1.1" speakername="Speaker 1"><p>Dreg it.</p></speech></publicwhip>"""
    loaded = load(write("f", {"c.xml": old, "d.xml": PUBLIC_WHIP}))
    assert loaded["text"] == ["Dredge it.", "No."]
    assert "later version" in loaded.noted("part unread")["c.xml"]
