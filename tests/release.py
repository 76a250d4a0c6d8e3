"""What a program can rely on, as plain data.

Each file `releases/release-VERSION.json` is what these functions found with that release:

    python tests/release.py > tests/releases/release-VERSION.json
"""

import inspect
import json
import tempfile
from unittest.mock import patch

import numpy as np
from corpora import MOVER, QUICK, planted

import wordtide
import wordtide.web
from wordtide.cli import application
from wordtide.cli.plot import KINDS
from wordtide.embed.encoder.use_vectors import UseEncoder
from wordtide.questions.notation.address import parameters_of
from wordtide.questions.publishing_options import Article
from wordtide.questions.registry import ROUTES


def functions(study):
    """Each one's positional parameters in order, and the default of every parameter."""
    found = {}
    for prefix, owner in {"study": study, "plot": study.plot, "web": wordtide.web}.items():
        for name, function in inspect.getmembers(owner, inspect.isroutine):
            if not name.startswith("_"):
                every = inspect.signature(function).parameters.values()
                found[f"{prefix}.{name}"] = _entry(
                    [p.name for p in every if p.kind <= p.VAR_POSITIONAL],
                    {p.name: None if p.default is p.empty else repr(p.default) for p in every},
                )
    return found


def commands():
    """Their defaults are those of the functions that they call."""
    return {
        f"wordtide {name}": _entry(
            [f"{p.name}:{p.nargs}" for p in command.params if p.param_type_name == "argument"],
            {
                flag: "switch" if p.is_flag else "repeated" if p.multiple else None
                for p in command.params
                if p.param_type_name == "option"
                for flag in p.opts + p.secondary_opts
            },
        )
        for name, command in application().commands.items()
    }


def routes():
    return {
        f"/api/{name}": _entry([], dict.fromkeys(parameters_of(kind)))
        for name, kind in (ROUTES | {"bundle": Article}).items()
    }


def tables(study):
    """Their columns, with their types."""
    sea = {"sea": ["ship"]}
    found = {name: getattr(study, name)() for name in ("documents", "problems", "slices")}
    found |= {name: getattr(study, name)() for name in ("words", "info", "turnover")}
    for method in ("context", "jaccard", "cosine"):
        found[f"drift {method}"] = study.drift(words=MOVER, method=method)
        found[f"timeline {method}"] = study.timeline(MOVER, method=method)
    found |= {
        "neighbors": study.neighbors(MOVER),
        "passages": study.passages(MOVER, top=1),
        "concepts": study.concepts(sea, per_slice=True),
        "cfidf": study.cfidf(sea),
        "cfidf by": study.cfidf(sea, by="kind"),
        "cfidf wide": study.cfidf(sea, by="kind", wide=True),
        "plot.trend": study.plot.table(study.plot.trend(sea)),
    }
    with patch.object(UseEncoder, "_run", _random_vectors):
        found |= {name: ask() for name, ask in further_tables(study).items()}
    return {
        f"table {name}": _entry([], {column.name: str(column.dtype) for column in table})
        for name, table in found.items()
    }


def further_tables(study):
    """A function for each, since an earlier release lacks some."""
    plot, three = study.plot, {"sea": ["ship"], "farm": ["barn"], "money": ["cash"]}
    return {
        "preview": lambda: study.preview([{"text": "A ship.", "year": 1800}]),
        "drift ranking": lambda: study.drift(top=1),
        "balance": lambda: study.balance(),
        "timeline by": lambda: study.timeline(MOVER, by="kind"),
        "collocates": lambda: study.collocates(MOVER, 1800, 1900),
        "collocates by": lambda: study.collocates(MOVER, by="kind"),
        "associate": lambda: study.associate(MOVER, toward="ship"),
        "associate by": lambda: study.associate(MOVER, toward="ship", by="kind"),
        "spread": lambda: study.spread(MOVER, by="kind"),
        "senses": lambda: study.senses(MOVER, encoder="stand-in"),
        "drift contextual": lambda: study.drift(
            words=MOVER, method="contextual", encoder="stand-in"
        ),
        "plot.neighbors": lambda: plot.table(plot.neighbors(MOVER, k=2)),
        "plot.timeline": lambda: plot.table(plot.timeline(MOVER)),
        "plot.drift": lambda: plot.table(plot.drift(top=1)),
        "plot.balance": lambda: plot.table(plot.balance()),
        "plot.map": lambda: plot.table(plot.map(MOVER, k=2)),
        "plot.distribution": lambda: plot.table(plot.distribution()),
        "plot.k_sensitivity": lambda: plot.table(plot.k_sensitivity()),
        "plot.senses": lambda: plot.table(plot.senses(MOVER, encoder="stand-in")),
        "plot.collocates": lambda: plot.table(plot.collocates(MOVER, 1800, 1900)),
        "plot.associate": lambda: plot.table(plot.associate(MOVER, toward="ship")),
        "plot.spread": lambda: plot.table(plot.spread(MOVER, by="kind")),
        "plot.ternary": lambda: plot.table(plot.ternary(three, by="kind", size=3)),
        "plot.concepts": lambda: plot.table(plot.concepts(three, by="kind", size=3)),
    }


def _random_vectors(encoder, texts, advance):
    return np.random.default_rng(0).normal(size=(len(texts), 8))


def _entry(ordered, named):
    """A name with None has only to be there."""
    return {"ordered": ordered, "named": named}


def surface(study):
    exported = {"wordtide": _entry([], dict.fromkeys(wordtide.__all__))}
    exported["kinds of plot"] = _entry([], dict.fromkeys(KINDS))
    return exported | functions(study) | commands() | routes() | tables(study)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        made = wordtide.Study.create(f"{folder}/planted.study")
        made.add(planted(years=(1800, 1850, 1900)))
        made.slice(every=50)
        made.train(**QUICK)
        lines = (f"{json.dumps(name)}: {json.dumps(x)}" for name, x in surface(made).items())
        print("{\n" + ",\n".join(lines) + "\n}")
