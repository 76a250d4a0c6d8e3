import polars as pl

from wordtide.sources import ProblemLog, ReadOptions, read
from wordtide.sources.archives import limits


def test_a_batch_has_the_promised_columns(load, write):
    folder = write("letters", {"1850/to Emma.txt": "Dear\r\nEmma\rDear\0\n"})
    documents = load(folder).documents
    assert documents.to_dicts() == [
        {
            "source": "letters",
            "origin": str(folder.resolve()),
            "id": "1850/to Emma.txt",
            "title": "to Emma",
            "author": None,
            "year": 1850,
            "date_source": "path",
            "folder": "1850",
            "text": "Dear\nEmma\nDear\n",
        }
    ]
    assert documents.schema["year"] == pl.Int32


def test_batches_are_bounded_and_lose_nothing(write, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 4000)
    texts = ["é" * n for n in (10, 900, 900, 5000, 900, 10, 1500)]
    folder = write("f", {f"{i}.txt": text for i, text in enumerate(texts)})
    table = write("t.csv", "text\n" + "\n".join(texts))
    for source in folder, table, pl.DataFrame({"text": texts}), ({"text": t} for t in texts):
        batches = list(read([source], ReadOptions(), ProblemLog()))
        assert [text for batch in batches for text in batch["text"]] == texts
        assert all(b.height == 1 or b["text"].str.len_bytes().sum() <= 4000 for b in batches)
