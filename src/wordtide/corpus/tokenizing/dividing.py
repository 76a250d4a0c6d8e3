"""Words in scripts that are written without spaces, as ICU's dictionaries find them."""

import numpy as np
import polars as pl

from wordtide.corpus.tokenizing.patterns import UNSPACED, WILDCARD

_BOUNDARY = "\0\0"  # an empty gap, once the text is split at each NUL


def divided(parts: pl.Series) -> pl.Series:
    """Lists of gap, token, gap, ..., gap, with each token of those scripts divided into words."""
    flat = parts.explode(empty_as_null=False)
    runs = flat.str.contains(f"^{WILDCARD}?{UNSPACED}").arg_true()
    if runs.is_empty():
        return parts
    from icu4py.breakers import WordBreaker

    # No word crosses a line's end, so a run is divided alike whatever runs are beside it.
    marked = _BOUNDARY.join(WordBreaker(flat.gather(runs).str.join("\n").item(), "und"))
    marked = marked.replace(_BOUNDARY + WILDCARD, WILDCARD).replace(WILDCARD + _BOUNDARY, WILDCARD)
    words = pl.Series([marked]).str.split("\n")[0].str.strip_chars("\0")
    owner = np.arange(len(parts)).repeat(parts.list.len().to_numpy())
    table = pl.DataFrame({"owner": owner, "part": flat.scatter(runs, words).str.split("\0")})
    table = table.explode("part", empty_as_null=False)
    return table.group_by("owner", maintain_order=True).agg("part")["part"]
