"""Files that are dropped on a page: receiving them, taking them back, and their tables."""

import uuid
from itertools import islice

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.requests import ClientDisconnect

from wordtide import WordtideError
from wordtide.questions.notation.address import gathered, whole_number
from wordtide.runtime.errors import choice
from wordtide.sources import Layout, layout
from wordtide.sources.archives.walking import is_archive
from wordtide.sources.tables.frames import packed_layouts
from wordtide.web.building.uploads import Drop, Item, Uploads
from wordtide.web.guard import may_write
from wordtide.web.studies import served_study
from wordtide.web.templating import address
from wordtide.web.visit import Sent

_MOST_TABLES = 10


async def upload(request: Request) -> Response:
    """The body is one file. Its path within what was dropped is `name`.

    Files that were dropped together share a `drop`, and say how many `files` that has.
    """
    given, uploads = request.query_params, _uploads(request)
    drop = Drop(given.get("drop", uuid.uuid4().hex), whole_number("files", given.get("files", "1")))
    size = int(request.headers.get("content-length") or 0)
    try:
        if await uploads.receive(drop, given.get("name", ""), size, request.stream()):
            served_study(request).jobs.require_idle()  # One may have begun in another window.
            uploads.admit(drop)
    except ClientDisconnect:  # Nobody hears this, so what arrived stays for the page to tell of.
        raise WordtideError("The upload was broken off.") from None
    except WordtideError:
        uploads.refuse(drop)
        raise
    return Response(status_code=204)


def discard(request: Request, sent: Sent) -> Response:
    """Take back one file or folder, an unfinished drop, or everything. The page's settings stay."""
    uploads = _uploads(request)
    if "name" in sent:
        uploads.discard(sent["name"][0])
    elif "unfinished" in sent:
        uploads.discard_unfinished()
    else:
        uploads.clear()
    settings = gathered(request.query_params.multi_items())
    return RedirectResponse(address(request.query_params["tray"], settings, tray=None), 303)


def waiting(request: Request, tray: str) -> dict[str, Item]:
    """The files that wait on a page, if it may show them now."""
    served = served_study(request)
    return served.uploads[tray].items() if may_write(request) and not served.jobs.running else {}


def version(items: dict[str, Item]) -> str:
    """A text that differs whenever the files do."""
    return f"{items} {max(item.path.stat().st_mtime_ns for item in items.values())}"


def tables(uploads: Uploads) -> dict[str, Layout]:
    """The first few tables that were dropped, that lie at the top of a folder, or in an archive."""
    folder = uploads.folder
    paths = [*sorted(folder.glob("*")), *sorted(folder.glob("*/*"))] if uploads.items() else []
    names = {path.relative_to(folder).as_posix(): path for path in paths}
    loose = ((name, layout(path)) for name, path in names.items())
    found = dict(islice(((name, table) for name, table in loose if table), _MOST_TABLES))
    for name in [name for name, path in names.items() if is_archive(path)][:_MOST_TABLES]:
        packed = packed_layouts(names[name], _MOST_TABLES)
        found |= {f"{name}/{member}": table for member, table in packed.items()}
    return found


def _uploads(request: Request) -> Uploads:
    served = served_study(request)
    served.jobs.require_idle()
    return served.uploads[
        choice("The page", request.query_params.get("tray", ""), list(served.uploads))
    ]
