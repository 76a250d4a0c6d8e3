"""Generated corpora in which the right answers are known."""

import numpy as np

TOPICS = {
    "sea": "ship sail harbour wave mast anchor tide deck voyage shore gale keel",
    "farm": "plough barn harvest wheat cattle meadow sheep hay furrow orchard seed mill",
    "money": "cash coin loan debt profit wage price credit tax rent purse fund",
    "church": "bishop abbey prayer psalm altar priest chapel sermon saint choir monk nave",
    "war": "army sword siege cannon battle troop musket fort march captain raid truce",
    "home": "mother father sister kitchen cradle hearth supper cousin door table bed aunt",
}
WORDS = {topic: words.split() for topic, words in TOPICS.items()}
GLUE = ["the", "of", "and", "to", "in", "was", "with", "for"]
MOVER = "engine"  # a word of the farm that becomes a word of the sea
QUICK = {"dim": 24, "window": 5, "epochs": 5}  # each length of vector compiles the kernel again
# Two senses of "bank", in English that a language model can read.
RIVER = [
    "We rowed along the muddy bank of the river among the {} reeds.",
    "The {} willows grew on the bank of the stream, by the water.",
    "A {} heron stood fishing on the grassy river bank at dawn.",
]
MONEY = [
    "She paid the {} cheque into her savings account at the bank on Monday.",
    "The bank refused the {} firm a loan and raised its interest rates.",
    "A {} clerk at the bank counted the cash deposits and the mortgages.",
]
FILLS = ["old", "small", "grey", "new", "large", "quiet", "thin", "last"]


def planted(years=(1800, 1900), authors=16, sentences=150, changes_in=1900, seed=0):
    """A document for each author and year, each sentence on one topic.

    Authors favour their own topics and words, so they differ even where nothing changes.
    """
    rng = np.random.default_rng(seed)
    rows = []
    for year in years:
        vocabulary = {topic: list(words) for topic, words in WORDS.items()}
        vocabulary["sea" if changes_in and year >= changes_in else "farm"].append(MOVER)
        for n in range(authors[year] if isinstance(authors, dict) else authors):
            taste = rng.dirichlet(np.full(len(WORDS), 8))
            habits = {t: rng.dirichlet([10] * len(w)).cumsum() for t, w in vocabulary.items()}
            lines = []
            for topic in rng.choice(list(WORDS), sentences, p=taste):
                own, drawn = vocabulary[topic], habits[topic].searchsorted(rng.random(16), "right")
                dice = drawn.tolist(), rng.random(16).tolist(), rng.integers(0, 8, 16).tolist()
                words = (GLUE[g] if x < 0.25 else own[w] for w, x, g in zip(*dice, strict=True))
                lines.append(" ".join(words).capitalize() + ".")
            name = f"{year}-{n}"
            row = {"id": name, "author": f"author {name}", "year": year, "kind": "ab"[n % 2]}
            rows.append(row | {"text": " ".join(lines)})
    return rows


def vectors_of(study, slice=None):
    """A model's words and vectors, read back from its export."""
    path = study.path.with_suffix(".vec")
    study.export(path, slice=slice)
    rows = [line.split(" ") for line in path.read_text("utf-8").splitlines()[1:]]
    return [row[0] for row in rows], np.array([row[1:] for row in rows], np.float32)
