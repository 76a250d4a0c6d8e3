"""What a program can rely on, as plain data.

Each file `releases/release-VERSION.json` is what this script, as it then was, printed at a release:

    python tests/release.py > tests/releases/release-VERSION.json
"""

import inspect
import json
import tempfile

from corpora import MOVER, QUICK, planted

import wordtide
import wordtide.web
from wordtide.cli import application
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
    return {
        f"table {name}": _entry([], {column.name: str(column.dtype) for column in table})
        for name, table in found.items()
    }


def _entry(ordered, named):
    """A name with None has only to be there."""
    return {"ordered": ordered, "named": named}


def surface(study):
    exported = {"wordtide": _entry([], dict.fromkeys(wordtide.__all__))}
    return exported | functions(study) | commands() | routes() | tables(study)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        made = wordtide.Study.create(f"{folder}/planted.study")
        made.add(planted(years=(1800, 1850, 1900)))
        made.slice(every=50)
        made.train(**QUICK)
        lines = (f"{json.dumps(name)}: {json.dumps(x)}" for name, x in surface(made).items())
        print("{\n" + ",\n".join(lines) + "\n}")
