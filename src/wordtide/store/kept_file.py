"""kept.json: the list of what a scholar has kept. It is replaced whole, under a lock of its own.

So something can be kept while the study is being trained.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordtide.runtime import disk, unfinished_files
from wordtide.runtime.errors import StudyError
from wordtide.runtime.messages import Message
from wordtide.store.checksums import fingerprint
from wordtide.store.folder import Store

NAME = "kept.json"
_LOCK = unfinished_files.PREFIX + "kept-lock"


def read(store: Store) -> dict[str, Any]:
    """Its `items`, and the `last_id` that one was given."""
    try:
        content = dict(json.loads(disk.retry_while_busy(store.file(NAME).read_bytes)))
        if content.pop("checksum", fingerprint(content)) != fingerprint(content):
            raise ValueError("Its checksum is wrong.")
        return {"items": list(content["items"]), "last_id": int(content["last_id"])}
    except FileNotFoundError:
        return {"items": [], "last_id": 0}
    except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
        raise StudyError(
            Message(f"{NAME} in ", store.name, " is damaged or cannot be read."),
            advice="Restore it from a copy, or delete it to start a new list.",
        ) from error


@contextmanager
def editing(store: Store) -> Iterator[dict[str, Any]]:
    """Yield the content to change. It is on the drive when the block ends."""
    import filelock

    store.bring_up_to_date()
    try:
        with filelock.FileLock(store.file(_LOCK), timeout=10):
            content = read(store)
            yield content
            as_read = json.loads(json.dumps(content))
            text = json.dumps(as_read | {"checksum": fingerprint(as_read)}, indent=1)
            with disk.replacing(store.file(NAME)) as file:
                file.write(text.encode())
            disk.sync(store.file(NAME).parent, disk.flush_to_drive)
    except OSError as error:
        raise StudyError(
            Message("Could not keep that in ", store.name, f": {error.strerror or error}."),
            advice="What was kept before is safe. Put that right and try again.",
        ) from error
