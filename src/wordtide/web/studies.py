"""The studies that one server looks after: one that was named, or all those in a folder."""

import itertools
import shutil
import threading
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastapi import Request

from wordtide import NotFoundError, Study, StudyError, WordtideError
from wordtide.corpus.corpus import Corpus
from wordtide.runtime.errors import reason
from wordtide.runtime.recent_results import forget_recent
from wordtide.store import MANIFEST
from wordtide.store.folder import is_being_written
from wordtide.study import models_of
from wordtide.web.answer_cache import AnswerCache
from wordtide.web.building import study_names
from wordtide.web.building.jobs import Jobs
from wordtide.web.building.uploads import Uploads

_OWN = "explorer"  # the folder in a study for uploads that wait, and for the job that is running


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
    def corpus(self) -> Corpus:
        return models_of(self.study).corpus

    @property
    def name(self) -> str:
        """That of its folder."""
        return self.study.path.name

    @property
    def title(self) -> str:
        return study_names.title(self.study.path)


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

    def path(self, name: str) -> Path:
        """A name is looked up among the studies, and never made into a path."""
        manifests = self.manifests()
        if name not in manifests:
            raise NotFoundError(f'There is no study called "{name}".')
        return manifests[name].parent

    def named(self, name: str) -> ServedStudy:
        with self._lock:
            if name not in self._served:
                path = self.path(name)
                for other in self._served.values():
                    other.answers.forget()
                self._served[name] = self._serving(Study.open(path))
            return self._served[name]

    def create(self, wanted: str) -> str:
        """Make an empty study, and return its folder's name. If that is taken, it gets a number."""
        assert self.folder
        typed = study_names.tidied(wanted) or "texts"
        with self._lock:
            for number in itertools.chain([""], (f" {n}" for n in itertools.count(2))):
                path = self.folder / f"{study_names.stem(typed)}{number}.study"
                if not path.exists():
                    break
            Study.create(path)
            return self._under_its_name(path, typed + number)

    def rename(self, name: str, wanted: str) -> str:
        """Returns the new name of its folder."""
        typed = study_names.tidied(wanted)
        if not typed:
            raise WordtideError("A study needs a name.", advice="Type one.")
        with self._lock:
            old = self.path(name)
            new = old.with_name(f"{study_names.stem(typed)}.study")
            if new.exists() and not new.samefile(old):
                raise WordtideError(
                    f'There is a folder called "{new.name}" already.', advice="Type another name."
                )
            with self._releasing(name, "rename"):
                old.rename(new)
            return self._under_its_name(new, typed)

    def delete(self, name: str) -> None:
        with self._lock:
            path = self.path(name)
            with self._releasing(name, "delete"):
                # Renaming fails whole if a file is in use, where deleting would leave a ruin.
                doomed = path.rename(path.with_name(f".deleted-{uuid.uuid4().hex[:8]}"))
                (doomed / MANIFEST).unlink()
                shutil.rmtree(doomed)

    @contextmanager
    def _releasing(self, name: str, verb: str) -> Iterator[None]:
        """Let go of a study's files, so that its folder can move. No work may be under way."""
        if name in self._served:
            self._served[name].jobs.require_idle()
        if is_being_written(self.path(name)):
            raise StudyError(
                "Another wordtide is writing to the study.", advice="Wait for it to finish."
            )
        self._forget(name)
        forget_recent()
        try:
            yield
        except OSError as error:
            raise StudyError(
                f"Could not {verb} the study: {reason(error)}",
                advice="Close any program that has its files open, and try again.",
            ) from error

    def _under_its_name(self, path: Path, typed: str) -> str:
        """Record a study's name, and return its folder's as the disk lists it."""
        study_names.record(path, typed)
        # Some disks of a Mac take accents apart.
        listed = {unicodedata.normalize("NFC", name): name for name in self.manifests()}
        name = listed[unicodedata.normalize("NFC", path.name)]
        self._forget(name)  # There may have been a study of that name, whose folder was deleted.
        return name

    def _forget(self, name: str) -> None:
        if served := self._served.pop(name, None):
            served.answers.close()
            served.answers.forget()

    def close(self) -> None:
        for served in self._served.values():
            served.answers.close()
            served.jobs.close()

    def _serving(self, study: Study) -> ServedStudy:
        uploads = trays(study.path)
        return ServedStudy(
            AnswerCache(study, self._encoder), Jobs(study.path, f"{_OWN}/job.json"), uploads
        )


def trays(study: Path) -> dict[str, Uploads]:
    """The files that wait in a study, by the page that they were dropped on."""
    return {name: Uploads(study, f"{_OWN}/{name}") for name in ("add", "columns")}


def served_study(request: Request) -> ServedStudy:
    return request.app.state.studies.named(request.path_params.get("study", ""))
