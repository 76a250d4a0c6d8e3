import io
import json
import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import polars as pl
import pytest
from corpora import MOVER, WORDS, planted

import wordtide
from wordtide.questions.notation.address import parameters_of
from wordtide.questions.publishing_options import Article
from wordtide.questions.registry import ROUTES
from wordtide.web import serve

SEA = {"sea": {"seeds": ["ship", "sail"], "threshold": 0.5, "exclude": ["mast"]}}
SEA_QUERY = "concept=sea=ship,sail&threshold=sea=0.5&exclude=sea=mast"


@pytest.mark.parametrize(
    ("address", "ask"),
    [
        ("info", lambda s: s.info()),
        ("slices", lambda s: s.slices()),
        ("documents?where=kind=a", lambda s: s.documents(where="kind=a")),
        ("words?slice=1850", lambda s: s.words(slice="1850")),
        ("drift?end=1850&top=5&stable=true", lambda s: s.drift(end="1850", top=5, stable=True)),
        ("drift?method=jaccard&k=5", lambda s: s.drift(method="jaccard", k=5)),
        (
            "collocates?word=the ship&start=1850&side=left",
            lambda s: s.collocates("the ship", 1850, side="left"),
        ),
        (
            "associate?words=sh*&toward=sail,mast&by=kind",
            lambda s: s.associate("sh*", toward=["sail", "mast"], by="kind"),
        ),
        (f"spread?word={MOVER}&by=kind", lambda s: s.spread(MOVER, by="kind")),
        ("turnover", lambda s: s.turnover()),
        ("timeline?words=ship&words=barn", lambda s: s.timeline("ship", "barn")),
        ("neighbors?word=ship&k=3", lambda s: s.neighbors("ship", k=3)),
        ("passages?word=ship", lambda s: s.passages("ship", top=100)),
        (f"passages?word=sea&top=7&{SEA_QUERY}", lambda s: s.passages("sea", top=7, concepts=SEA)),
        (f"concepts?{SEA_QUERY}", lambda s: s.concepts(SEA)),
        (f"cfidf?{SEA_QUERY}&by=kind&wide=true", lambda s: s.cfidf(SEA, by="kind", wide=True)),
    ],
)
def test_a_route_gives_what_its_method_gives(client, explored, address, ask):
    assert client.get(f"/api/{address}").json() == ask(explored).to_dicts()


def test_spreadsheets_and_widths(client, explored):
    workbook = pl.read_excel(io.BytesIO(client.get("/api/documents.xlsx").content))
    assert workbook["author"].to_list() == explored.documents()["author"].to_list()
    figure = "/api/plot/neighbors.{}?word=ship&width={}".format
    assert client.get(figure("xlsx", "")).content.startswith(b"PK")
    assert b'width="85mm"' in client.get(figure("svg", "85mm")).content[:300]
    assert "60mm to 400mm" in client.get(figure("png", "9000px")).json()["error"]
    accented = "/api/concepts.csv?concept=marée=ship"
    assert client.get(accented).content.startswith(b"concept,")
    assert client.get(f"{accented}&bom=true").content.startswith(b"\xef\xbb\xbfconcept,")


def test_formats(client, explored):
    assert client.get("/api/text?id=undated").json() == explored.text("undated")
    assert "'=1+1" in client.get("/api/documents.csv").text
    figure = "/api/plot/neighbors{}?word=ship&slices=1800&slices=1850&k=4".format
    assert "vega-lite" in client.get(figure("")).json()["$schema"]
    assert client.get(figure(".pdf")).content.startswith(b"%PDF")
    numbers = pl.read_csv(io.BytesIO(client.get(figure(".csv")).content))
    expected = explored.neighbors("ship", slice=["1800", "1850"], k=4)
    assert numbers["neighbor"].to_list() == expected["neighbor"].to_list()


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("drif", 404, '"drift"'),
        ("export", 404, "no route"),
        ("drift.png", 404, '"csv"'),
        ("drift?top=-1", 400, "whole number"),
        ("drift?k=0", 400, "1 to 1,000"),
        ("drift?k=1&k=2", 400, "2 times"),
        ("drift?all=perhaps", 404, '"true"'),
        ("drift?start=1066", 404, '"1800"'),
        ("neighbors", 400, '"word"'),
        ("neighbors?word=shipp", 404, '"ship"'),
        ("passages?word=the&top=0", 400, "100,000"),
        ("plot/neighbors.png?word=ship&k=1000", 400, "at most 100"),
        ("plot/map.png?word=ship&k=1000", 400, "at most 30"),
        ("passages?word=the&width=999999", 400, "0 to 2,000"),
        ("text?id=nothing", 404, "no document"),
        ("cfidf?concept=ship&threshold=ship=high", 400, "cosine"),
        ("cfidf?concept=ship&threshold=ship=nan", 400, "cosine"),
        ("cfidf?concept=ship&exclude=barn=hay", 400, "names no concept"),
        ("cfidf?concept=ship&concept=ship", 400, "twice"),
        ("plot/ternary?concept=ship", 400, "three"),
        ("concepts?concept=ship&vectors=v.txt", 400, 'not take "vectors"'),
        ("concepts?concepts=c.toml", 400, 'not take "concepts"'),
        ("plot/timeline?words=ship&events=e.csv", 400, 'not take "events"'),
        ("senses?word=ship&encoder=folder", 400, 'not take "encoder"'),
    ],
)
def test_a_bad_request_is_explained(client, address, status, said):
    response = client.get(f"/api/{address}")
    assert response.status_code == status
    assert said in response.json()["error"]


def test_a_concept_is_never_read_as_a_file(client, tmp_path):
    (tmp_path / "c.toml").write_text('[sea]\nseeds = ["ship"]')
    response = client.get("/api/concepts", params={"concept": str(tmp_path / "c.toml")})
    assert "no known seed" in response.json()["error"]


def test_guards(client):
    assert client.get("/", headers={"host": "localhost:8765"}).status_code == 200
    for host in ("example.org", "127.0.0.1.example.org", ""):
        assert client.get("/api/info", headers={"host": host}).status_code == 400
    foreign = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}
    assert client.get("/api/info", headers=foreign).status_code == 403
    assert client.get("/", headers=foreign | {"sec-fetch-dest": "document"}).status_code == 200
    assert client.post("/api/drift").status_code == 405
    for path in ("/", "/nowhere", "/api/info", "/static/app.py"):
        policy = client.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_notes_come_with_their_answer_every_time_and_are_not_logged(client, caplog):
    level = logging.getLogger("wordtide").level
    for _ in range(2):
        notes = client.get("/api/concepts?concept=ship,qqq").headers["wordtide-notes"]
        assert any(note["warning"] and "qqq" in note["text"] for note in json.loads(notes))
    assert caplog.records == []
    assert logging.getLogger("wordtide").level == level


def test_a_change_on_disk_is_noticed(tmp_path, client_of):
    wordtide.Study.create(tmp_path / "s").add(planted(authors=2, sentences=5))
    client = client_of(wordtide.Study.open(tmp_path / "s"))
    assert client.get("/api/slices").json() == []
    wordtide.Study.open(tmp_path / "s").slice(by="kind")
    assert [row["slice"] for row in client.get("/api/slices").json()] == ["a", "b"]


def test_twenty_readers_at_once_get_their_own_words_and_change_only_the_cache(site, explored):
    def contents():
        files = (p for p in explored.path.rglob("*") if p.is_file())
        return {p: p.read_bytes() for p in files if explored.path / "cache" not in p.parents}

    words, before = [MOVER, *WORDS["sea"][:4]] * 4, contents()
    reader = httpx.Client(base_url=site, timeout=120, trust_env=False)
    with reader, ThreadPoolExecutor(len(words)) as pool:
        pages = list(pool.map(lambda word: reader.get(f"/word?word={word}"), words))
    assert all(f"<h1>{word}</h1>" in page.text for word, page in zip(words, pages, strict=True))
    assert contents() == before


def test_a_busy_port_has_a_remedy(explored):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(wordtide.WordtideError, match="--port 0"),
    ):
        serve(explored, port=taken.getsockname()[1], browser=False)


def test_every_route_is_documented_with_its_parameters():
    lines = (Path(__file__).parents[2] / "docs" / "explorer.md").read_text("utf-8").splitlines()
    for route, kind in (ROUTES | {"bundle": Article}).items():
        (line,) = (line for line in lines if line.startswith(f"| `/api/{route}` "))
        line = line.replace(
            "concept options",
            "`concept` `threshold` `own_size` `exclude` `include` `size` `per_slice`",
        )
        assert all(f"`{name}`" in line for name in parameters_of(kind) if name != "width")


def test_concepts_download_frozen(client, explored):
    text = client.get(f"/api/concepts.frozen.toml?{SEA_QUERY}").text
    assert text == explored.concepts_toml(SEA, freeze=True)


def test_a_route_gives_the_bundle_that_python_writes(client, explored, tmp_path, monkeypatch):
    monkeypatch.setattr("wordtide.charts.vega.to_svg", lambda spec: "<svg/>")
    explored.bundle(tmp_path / "b.zip", concepts=SEA, by="kind")
    response = client.get(f"/bundle.zip?{SEA_QUERY}&by=kind")
    assert response.content == (tmp_path / "b.zip").read_bytes()
    assert "does not occur" in client.get("/api/bundle.zip?words=enjin").json()["error"]
    assert client.get("/api/bundle").status_code == 404
