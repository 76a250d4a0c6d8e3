"""A web page that is a run of dated articles, as news databases and blogs' archives write them."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from wordtide.dates.datelines import date_within
from wordtide.dates.years import parse_year
from wordtide.sources.document import Document
from wordtide.sources.formats import markup, skipping
from wordtide.sources.formats.news.articles import byline

_HEADLINE = re.compile("headline|title|titre|titel", re.IGNORECASE)
_BYLINE = re.compile("author|byline", re.IGNORECASE)
_LEAST_DATED = 0.8  # of the articles
_LEAST_TEXT = 0.9  # of the page, without its site's parts
_LONGEST_DATE_LINE = 15  # words; a longer line in a header is a summary


def split(
    root: Any, site: dict[Any, str], page: skipping.Kept, skip: str | None, usual: skipping.Usual
) -> list[Document]:
    """A document for each article, or none if the `page` is anything more than such a run."""
    articles = [
        article
        for article in root.iter("article")
        if article not in site
        and not any(around in site or around.tag == "article" for around in article.iterancestors())
    ]
    if len(articles) < 2:
        return []
    dates = [_date(article) for article in articles]
    if sum(map(bool, dates)) < _LEAST_DATED * len(articles):
        return []
    whole = [skipping.text_of(article, markup.HTML, skip, usual) for article in articles]
    if sum(len(kept.text) + 2 for kept in whole) < _LEAST_TEXT * len(page.text):
        return []

    documents = [_article(*pair, skip, usual) for pair in zip(articles, dates, strict=True)]
    # What lies between the articles is counted with the first.
    between = page.left_out - sum((kept.left_out for kept in whole), Counter[str]())
    inside = sum(skipping.word_count(kept.text) for kept in whole)
    between["margins"] += skipping.word_count(page.text) - inside
    documents[0] = replace(documents[0], left_out=between + Counter(documents[0].left_out))
    return documents


def _article(article: Any, date: str | None, skip: str | None, usual: skipping.Usual) -> Document:
    header = article.find(".//header")
    top = article if header is None else header
    headline = next(top.iter("h1", "h2", "h3"), None)
    headline = _of_class(top, _HEADLINE) if headline is None else headline
    around = set(article.iterchildren("footer"))
    if header is not None and headline is not None:
        holders = {headline, *headline.iterancestors()}
        lines = (line for line in header if line not in holders)
        around |= {e for e in lines if len(markup.line_of(e).split()) <= _LONGEST_DATE_LINE}

    def part(element: Any, name: str) -> str | None:
        return "bylines" if element in around else usual(element, name)

    kept = skipping.text_of(article, markup.HTML, skip, part)
    return Document(
        kept.text,
        title=markup.line_of(headline),
        author=byline(markup.line_of(_of_class(top, _BYLINE))),
        date=date,
        undated="its article has no date line",
        left_out=kept.left_out,
    )


def _of_class(root: Any, names: re.Pattern[str]) -> Any:
    return next((e for e in root.iterdescendants("*") if names.search(e.get("class", ""))), None)


def _date(article: Any) -> str | None:
    """The first date that an article marks as one, or else one in its header."""
    marked = article.xpath(".//time/@datetime")
    header = article.find(".//header")
    lines = [] if header is None else markup.text_of(header).split("\n")
    return next(filter(parse_year, marked), None) or next(
        filter(None, map(date_within, lines)), None
    )
