"""The studies that one server looks after: one that was named, or all those in a folder."""

import itertools
import re
import threading
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from fastapi import Request

from wordtide import NotFoundError, Study
from wordtide.store import MANIFEST
from wordtide.web.answer_cache import AnswerCache
from wordtide.web.jobs import Jobs
from wordtide.web.uploads import Uploads

_OWN = "explorer"  # the folder in a study for uploads that wait, and for the job that is running

_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)[0-9¹²³]", re.IGNORECASE)  # on Windows


@dataclass(frozen=True)
class ServedStudy:
    """A study, with all that the server holds for it."""

    answers: AnswerCache
    jobs: Jobs
    uploads: dict[str, Uploads]  # by the page that they were dropped on

    @property
    def study(self) -> Study:
        return self.answers.study

    @property
    def name(self) -> str:
        return self.study.path.name


class Studies:
    def __init__(self, home: Study | Path, encoder: str | None) -> None:
        self.folder = home if isinstance(home, Path) else None
        self._encoder = encoder
        self._lock = threading.Lock()
        self._served = {} if isinstance(home, Path) else {"": self._serving(home)}

    def manifests(self) -> dict[str, Path]:
        """Each study's manifest, the latest changed first. A link might lead out of the folder."""
        found = self.folder.glob(f"*/{MANIFEST}") if self.folder else ()
        own = [path for path in found if not path.parent.is_symlink()]
        return {p.parent.name: p for p in sorted(own, key=lambda path: -path.stat().st_mtime)}

    def named(self, name: str) -> ServedStudy:
        """A name is looked up among the studies, and never made into a path."""
        with self._lock:
            if name not in self._served:
                manifests = self.manifests()
                if name not in manifests:
                    raise NotFoundError(f'There is no study called "{name}".')
                for other in self._served.values():
                    other.answers.forget()
                self._served[name] = self._serving(Study.open(manifests[name].parent))
            return self._served[name]

    def create(self, wanted: str) -> str:
        """Make an empty study, under a name like the one wanted that any system takes."""
        assert self.folder
        typed = _composed(wanted.removesuffix(".study"))
        kept = (c if c in "-_" or unicodedata.category(c)[0] in "LMN" else " " for c in typed)
        stem = " ".join("".join(kept).split())[:50].strip() or "texts"
        if _DEVICE.fullmatch(stem):
            stem += " texts"
        names = (f"{stem} {n}.study" if n > 1 else f"{stem}.study" for n in itertools.count(1))
        with self._lock:
            name = next(name for name in names if not (self.folder / name).exists())
            Study.create(self.folder / name)
            if name not in (listed := self.manifests()):  # some disks of a Mac take accents apart
                name = next(other for other in listed if _composed(other) == _composed(name))
            if stale := self._served.pop(name, None):  # of a study whose folder was deleted
                stale.answers.close()
        return name

    def close(self) -> None:
        for served in self._served.values():
            served.answers.close()
            served.jobs.close()

    def _serving(self, study: Study) -> ServedStudy:
        uploads = {name: Uploads(study.path, f"{_OWN}/{name}") for name in ("add", "columns")}
        return ServedStudy(
            AnswerCache(study, self._encoder), Jobs(study.path, f"{_OWN}/job.json"), uploads
        )


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def served_study(request: Request) -> ServedStudy:
    return request.app.state.studies.named(request.path_params.get("study", ""))
