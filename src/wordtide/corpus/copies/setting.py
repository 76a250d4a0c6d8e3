"""Whether a study counts copies once or all of them."""

from wordtide.runtime.errors import choice
from wordtide.runtime.messages import Option
from wordtide.store import Store

ONCE, ALL = "once", "all"


def setting_of(store: Store) -> str:
    """A study from before there was a setting counts them all, as it always did."""
    is_new = not store.manifest["corpus"]
    return store.manifest.get("copies", ONCE if is_new else ALL)


def checked_setting(store: Store, asked: str | None) -> str:
    """The setting that the user asked for, or else the study's own."""
    if asked is None:
        return setting_of(store)
    choice(Option("copies"), asked, (ONCE, ALL))
    return asked


def set_copies(store: Store, asked: str) -> None:
    """Change the setting. Only the holder of `store.writing` may. Models of the other one stay."""
    store.commit(copies=checked_setting(store, asked))
