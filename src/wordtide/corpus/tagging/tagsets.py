"""Universal Dependencies' parts of speech, and the tags of other tagsets that mean the same."""

import polars as pl

UNIVERSAL = {
    "ADJ",
    "ADP",
    "ADV",
    "AUX",
    "CCONJ",
    "DET",
    "INTJ",
    "NOUN",
    "NUM",
    "PART",
    "PRON",
    "PROPN",
    "SCONJ",
    "VERB",
}

# The open classes of the Penn Treebank (with TreeTagger's variants), CLAWS 5 and 7, and STTS.
# These do not contradict one another, as their closed classes do, so a file's tagset need not be
# known. Models that count by part of speech depend on them, so they cannot change.
_OPEN_CLASSES = {
    "PROPN": "NNPS?|NPS?|NP[012]|NP[DM][12]|NE",
    "NOUN": "NNS?|NN[012ABOU]|NN[LOTU][12]|ND1",
    "ADJ": "JJ[RST]?|JK|AJ[0CS]|ADJ[AD]",
    "ADV": "RB[RS]?|R[ALT]|REX|R[GR][RT]?|AV0",
    "VERB": "V[BDHV](?:[0BDGIMNPRZ]|D[RZ]|[GN]K)?|V[VAM](?:FIN|INF|IMP|IZU|PP)",
}
# CLAWS numbers the words of an idiom (RR21), marks doubt (JJ@), and gives its best guess first.
_CLAWS_ENDING = r"(?:[2-9][1-9])?[@%]?(?:[-_][A-Z].*)?"


def part_of_speech(tag: pl.Expr) -> pl.Expr:
    """The universal name of a tag's class, if it is an open one. Any other tag stays as it is."""
    classes = [
        pl.when(tag.str.contains(f"(?i)^(?:{tags}){_CLAWS_ENDING}$")).then(pl.lit(name))
        for name, tags in _OPEN_CLASSES.items()
    ]
    return pl.coalesce(*classes, tag)
