"""Several changes to a study that take effect together, or not at all."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from wordtide.store.folder import Store


@dataclass
class _Latest:
    """The manifest that all the states of one draft share, as others share the one on disk."""

    text: bytes


class _Draft(Store):
    """A store whose manifest is in memory. Its files are written in the study, but not listed."""

    def __init__(self, stored: Store, latest: _Latest) -> None:
        self._stored, self._latest = stored, latest
        super().__init__(stored.path, stored.name)

    def _read_manifest(self) -> bytes:
        return self._latest.text

    def is_current(self) -> bool:
        return self._latest.text == self._text

    def reopened(self) -> Store:
        return _Draft(self._stored, self._latest)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        yield self.reopened()  # `drafting` holds the lock

    def commit(self, **changes: Any) -> None:
        self._text = self._latest.text = json.dumps(self.manifest | changes).encode()
        self.manifest = json.loads(self._text)
        if "models" in changes:
            # A model answers only for its own documents, so it is safe to keep for another try.
            files = self.manifest["files"]
            of_models = {name: files[name] for name in files if name.startswith("models/")}
            self._stored.commit(
                models=changes["models"], files=self._stored.manifest["files"] | of_models
            )


@contextmanager
def drafting(store: Store) -> Iterator[Store]:
    """Yield a store whose commits reach the study only if the block ends without an error."""
    with store.writing() as stored:
        draft = _Draft(stored, _Latest(json.dumps(stored.manifest).encode()))
        yield draft
        stored.commit(**draft.reopened().manifest)
