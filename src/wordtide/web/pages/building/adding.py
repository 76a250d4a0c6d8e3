"""Adding texts: a preview of the files that wait, and the job that reads them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex
from fastapi import Request, Response

from wordtide import Study, pipeline
from wordtide.corpus.tagging.spacy_tagger import installed
from wordtide.questions.answers import Answer, attempt
from wordtide.questions.building_options import Reading
from wordtide.questions.notation.address import Query, values_in
from wordtide.runtime.errors import choice
from wordtide.sources import Layout
from wordtide.sources.archives.walking import archive_of
from wordtide.sources.tables.column_roles import FILE_NAMES, find
from wordtide.web.building.uploads import Item, Uploads
from wordtide.web.pages.building import dropping
from wordtide.web.studies import ServedStudy
from wordtide.web.visit import Visit


@dataclass(frozen=True)
class _Plan:
    """The call of `add` that the files and the form amount to."""

    source: Path | None
    options: dict[str, Any]
    tables: dict[str, Layout]
    metadata: str | None
    likely_metadata: str | None

    @classmethod
    def of(cls, uploads: Uploads, query: Query) -> "_Plan":
        items, tables = uploads.items(), dropping.tables(uploads)
        likely, named = _describing(tables, items, uploads.folder), query.get("metadata", [""])[0]
        metadata = None if named == "none" else named if named in tables else likely
        options = values_in(Reading, query)
        if "tag" in query:  # An address may name a pipeline that is installed, but no folder.
            options["tag"] = choice("The tagger", query["tag"][0], installed())
        if metadata:
            options["metadata"] = uploads.folder / metadata
        others = [item.path for name, item in items.items() if name != metadata]
        source = uploads.folder if others[1:] else next(iter(others), None)
        return cls(source, options, tables, metadata, likely)

    @property
    def columns_from_paths(self) -> list[str]:
        """The names of the pattern's groups. Ask only once a preview has accepted the pattern."""
        return list(regex.compile(self.options.get("pattern") or "").groupindex)

    def role(self, role: str) -> tuple[list[str], str | None]:
        """The columns that could have this role, and the one that has it by its name."""
        tables = [t for name, t in self.tables.items() if role != "text" or name != self.metadata]
        if role != "text" and self.metadata:
            tables.sort(key=lambda table: table is not self.tables[self.metadata or ""])
        names = list(dict.fromkeys(name for table in tables for name in table.columns))
        found = next((table.roles[role] for table in tables if role in table.roles), None)
        if role == "id" and self.metadata:
            found = find(tables[0].columns, FILE_NAMES) or found
        return names, found


def texts(request: Request) -> Response:
    visit, items = Visit(request), dropping.waiting(request, "add")
    if not items:
        return visit.show("add.html", items=items)
    name = f"{dropping.version(items)} {visit.here()}"
    plan, preview = visit.work(name, _previewed, visit.served, visit.query).required()
    table = preview.value if preview else None
    return visit.show(
        "add.html",
        items=items,
        plan=plan,
        taggers=installed(),
        preview=preview,
        sample=None if table is None else table.drop_nulls("first_words"),
        known=None if table is None else table.facts["known"],
    )


def _previewed(served: ServedStudy, query: Query) -> tuple[_Plan, Answer | None]:
    """Until the user says, texts under other names update the study's only if they are many."""
    plan = _Plan.of(served.uploads["add"], query)
    if not plan.source:
        return plan, None
    plan.options.setdefault("update", True)
    preview = attempt(Study.preview, plan.source, study=served.study, **plan.options)
    known = None if preview.error else preview.value.facts["known"]
    if "update" not in query and known and known.ids("same text") and not known.seems_read_again:
        plan.options["update"] = False
        preview = attempt(Study.preview, plan.source, study=served.study, **plan.options)
    return plan, preview


def read(served: ServedStudy, query: Query) -> str:
    uploads = served.uploads["add"]
    plan = _Plan.of(uploads, query)
    if plan.source:
        with pipeline.revising(served.study) as draft:
            draft.add(plan.source, **plan.options)
        uploads.clear()
    return "./" if served.study.info().facts["models"] else "periods"


def _describing(tables: dict[str, Layout], items: dict[str, Item], folder: Path) -> str | None:
    """The table that seems to be about the other files: it has no texts, or it has file names.

    One that was dropped beside them goes before one in a folder or an archive. A table that is
    alone holds the texts, and so may one that is packed, unless it has only ids and facts.
    """
    about = []
    for name, table in tables.items():
        has_texts = "text" in table.roles
        if archive_of(folder / name):
            describes = "id" in table.roles and not has_texts
        else:
            describes = not has_texts or bool(find(table.columns, FILE_NAMES))
        if describes:
            about.append(name)
    about = [name for name in about if name in items] or about
    return about[0] if len(about) == 1 and about != list(items) else None
