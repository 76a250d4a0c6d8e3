"""The study on disk: a manifest, the files that it lists, and a cache. See docs/format.md."""

from wordtide.runtime.disk import discard, replacing
from wordtide.store import cache, label_files
from wordtide.store.checksums import Entry, fingerprint
from wordtide.store.folder import MANIFEST, Store, StoredFile
from wordtide.store.retry import retry_if_changed

__all__ = [
    "MANIFEST",
    "Entry",
    "Store",
    "StoredFile",
    "cache",
    "discard",
    "fingerprint",
    "label_files",
    "replacing",
    "retry_if_changed",
]
