"""A small corpus in which every use of "wit" is followed by a word that only it has."""

import itertools

import polars as pl

_NAMES = ["".join(letters) for letters in itertools.product("bcdfghklmnprst", "aeiou", "lmnrst")]


def witty(uses=(4, 4, 4, 4), years=(1800, 1900), first=0):
    """In each year, a document for each author, with that many uses."""
    names, rows = iter(_NAMES[first:]), []
    for year, (n, count) in itertools.product(years, enumerate(uses)):
        lines = (f"The café had much wit, {next(names)}, and we said so." for _ in range(count))
        text = " It was a long day for all of them in that town. ".join(lines)
        rows.append({"id": f"{year}-{n}", "author": f"author {n}", "year": year, "text": text})
    return rows


def filled(sheet, *senses):
    """The sheet with these senses in turn."""
    cells = itertools.islice(itertools.cycle(senses), len(sheet))
    return sheet.with_columns(sense=pl.Series(cells, dtype=pl.String))


def senses_in(table):
    """Each use's sense, by the word that follows it, which is no part of how it is stored."""
    follower = pl.col("right").str.extract(r"\w+", 0)
    return dict(table.drop_nulls("sense").select(follower, "sense").iter_rows())
