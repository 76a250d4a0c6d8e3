"""A study's name as it was typed, and a name for its folder that any system takes."""

import json
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from wordtide import StudyError
from wordtide.runtime.output_files import explaining_failure_to_write
from wordtide.web.building.uploads import inside

LONGEST = 100  # characters
_LONGEST_FOLDER = 50
_RECORD = "explorer/name.json"
_FORBIDDEN = '<>:"/\\|?*#%'  # by Windows, or awkward in an address
_DEVICE = re.compile(r"(con|prn|aux|nul|(?:com|lpt)[0-9¹²³])(?=\.|$)", re.IGNORECASE)  # on Windows


def tidied(typed: str) -> str:
    """On one line, and with its accents composed."""
    name = unicodedata.normalize("NFC", typed.strip().removesuffix(".study"))
    visible = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)
    return " ".join(visible.split())[:LONGEST].strip()


def stem(name: str) -> str:
    """What goes before ".study" in the name of its folder."""
    allowed = "".join(" " if c in _FORBIDDEN else c for c in name)
    found = " ".join(allowed.split()).strip(". ")[:_LONGEST_FOLDER].strip(". ") or "texts"
    device = _DEVICE.match(found)
    return f"{device[0]} texts{found[device.end() :]}" if device else found


def title(study: Path) -> str:
    """The name that was typed, unless the folder has been given another since."""
    with suppress(OSError, ValueError, TypeError, StudyError):
        folder, typed = json.loads(inside(study, _RECORD).read_bytes())
        if tidied(str(folder)) == tidied(study.name):
            return str(typed)
    return study.name.removesuffix(".study")


def record(study: Path, name: str) -> None:
    """Keep a name that the folder's could not spell."""
    path = inside(study, _RECORD)
    with explaining_failure_to_write(path):
        if name == tidied(study.name):
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps([study.name, name]))
