"""Tables to draw, and what a rendered chart holds, measured by Vega rather than by wordtide."""

import math
from collections import namedtuple

import numpy as np
import polars as pl
import vl_convert

from wordtide import charts
from wordtide.private_columns import TIME_FROM, TIME_TO

Mark = namedtuple("Mark", "kind role x y item")
SLICES = ["1950", "early", "1800", "late"]  # in no sorted order
WORDS = ["telecommunications", "if", "WOMAN", "bishop", "Überschwemmung", "жизнь", "mummy"]
LONG = ["Democratic-Republican Party of the United States", "Donaudampfschifffahrt" * 3, "WWW MMM"]
AUTHORS = ["Gaskell, Elizabeth Cleghorn", "Plato", "Wollstonecraft, Mary", "Poe, Edgar Allan"]


def numbered(n, stems=WORDS):
    return [f"{stems[i % len(stems)]}{i}" for i in range(n)]


def table(columns, rows):
    return pl.DataFrame(rows, schema=columns.split(), orient="row")


def neighbor_table(k, shared, slices=SLICES[:2], stems=WORDS):
    words = numbered(k * len(slices), stems)
    rows = [
        (stems[0], name, i + 1, words[i if i < shared else s * k + i], 0.9 - 0.4 * i / k)
        for s, name in enumerate(slices)
        for i in range(k)
    ]
    return table("word slice rank neighbor similarity", rows)


def timeline_table(words=WORDS[:3], slices=SLICES):
    rows = [
        (word, name, 50, 3.0 * 20**w, *[0.1 * (s + w + 1)] * 3, 0.05, 1.6, slices[-1])
        for w, word in enumerate(words)
        for s, name in enumerate(slices)
    ]
    columns = "word slice count per_million score score_from_first jaccard low high changed_in"
    return table(columns, rows).with_columns(
        first_slice=pl.lit(slices[0]),
        changed_earliest=pl.lit(slices[1]),
        changed_latest="changed_in",
    )


def trend_table(concepts=WORDS[:3], slices=SLICES):
    return timeline_table(concepts, slices).rename({"word": "concept", "score": "cfidf"})


def event_table(n, stems=AUTHORS):
    rows = [(1 + i / 50, 1900 + i, label) for i, label in enumerate(numbered(n, stems))]
    return table("position year label", rows)


def drift_table(n, stems=WORDS, tied=0):
    rng = np.random.default_rng(1)
    score = np.sort(rng.beta(2, 9, n))[::-1].copy()
    score[:tied] = 1
    counts = 10 + (rng.pareto(1, n) * 20).astype(int)
    columns = {"word": numbered(n, stems), "score": score, "q": np.arange(n) / n}
    return pl.DataFrame(columns | {"count_from": counts, "count_to": counts})


def map_table(n, slices=SLICES, stems=WORDS):
    rng = np.random.default_rng(2)
    named = [(name, "target", name) for name in slices]
    named += [(slices[i % len(slices)], "neighbor", w) for i, w in enumerate(numbered(n, stems))]
    return table("word slice kind label x y", [(stems[0], *r, *rng.normal(size=2)) for r in named])


def score_table(n, concepts=("war", "money", "family"), stems=AUTHORS):
    scores = np.random.default_rng(3).gamma(2, 0.001, (n, len(concepts)))
    rows = [
        (label, concept, scores[i, j], stems[i % len(stems)])
        for i, label in enumerate(numbered(n, stems))
        for j, concept in enumerate(concepts)
    ]
    return table("label concept cfidf color", rows)


def sense_table(labels=WORDS[:2], slices=SLICES):
    rows = [
        (labels[0], i, label, name, 10, 1 / len(labels))
        for name in slices
        for i, label in enumerate(labels)
    ]
    return table("word sense label slice uses share", rows)


def collocate_table(words, slices):
    rows = [
        (words[0], name, word, 5 + s, 6.0 + i + s, (i - 1.5) / 50, 900 + s)
        for s, name in enumerate(slices)
        for i, word in enumerate(words)
    ]
    return table("word slice collocate count logdice change uses", rows)


def group_table(groups, slices):
    lines = timeline_table(groups, slices).with_columns(series="word", word=pl.lit(groups[0]))
    led = pl.when(series=groups[0]).then(pl.lit("led"))
    return lines.with_columns(share="score", uses="count", role=led, unit=pl.lit(groups[1]))


def frequency_table(terms, slices):
    """On a time axis, with a gap before the last slice."""
    starts = dict(zip(slices, [*range(1800, 1790 + 10 * len(slices), 10), 1900], strict=True))
    start = pl.col("slice").replace_strict(starts, return_dtype=pl.Float64)
    sizes = {"tokens": 10**6, "documents": 2, "all_documents": 3}
    table = timeline_table(terms, slices).with_columns(series="word", **sizes)
    return table.with_columns(start.alias(TIME_FROM), (start + 10).alias(TIME_TO))


def keyword_table(words):
    rows = [(word, i - 1.5, 0.01, i, 9, 1.0, 2.0) for i, word in enumerate(words)]
    return table("word log_ratio q count_from count_to per_million_from per_million_to", rows)


def share_table(senses, slices):
    rows = [
        (senses[0], label, name, 0.3, 0.1, 0.6, 4, label, label, label, label, label, label, 1850)
        for label in senses
        for name in slices
    ]
    columns = "word label slice share low high labelled definition id left match right author year"
    return table(columns, rows).with_columns(title="id")


def style_table(words, slices):
    places, ends = np.random.default_rng(4).normal(size=20), [", ".join(words)] * 2
    rows = [(slices[i % 2], i // 10, x, 1.0, 1.0, *ends) for i, x in enumerate(places)]
    units = table("slice axis place mass weight words_low words_high", rows)
    return units.with_columns(follows=pl.lit(words[0]), is_time=pl.col("axis") == 1)


def k_table():
    rows = [(k, m / (2 * k - m), 5, 0.25) for k in (20, 30, 60, 100) for m in (0, 1, 5, 15)]
    return table("k jaccard words share", rows)


def every_figure(texts):
    """Each figure's maker, with `texts` wherever the user's own words can go."""
    a, b, c = texts[:3]
    words = drift_table(30, texts).with_columns(jaccard=(pl.col("q") * 4).floor() / 4)
    events, notes = event_table(3, texts), {"caption": ["Dates are estimates.", a]}
    return {
        "distribution": lambda: charts.distribution(words, a, b, 20, **notes),
        "k_sensitivity": lambda: charts.k_sensitivity(k_table(), a, b, **notes),
        "timeline": lambda: charts.timeline(
            timeline_table(texts, texts), "context", events, **notes
        ),
        "neighbors": lambda: charts.neighbors(neighbor_table(8, 3, texts, texts), **notes),
        "drift": lambda: charts.drift(words, a, b, "context", **notes),
        "word_map": lambda: charts.word_map(map_table(12, texts, texts), **notes),
        "ternary": lambda: charts.ternary(score_table(9, (a, b, c), texts), a, b, **notes),
        "heatmap": lambda: charts.concept_heatmap(score_table(9, texts, texts), a, **notes),
        "trend": lambda: charts.trend(trend_table(texts, texts), a, events, **notes),
        "balance": lambda: charts.balance(style_table(texts, texts), a, b, **notes),
        "collocates": lambda: charts.collocates(collocate_table(texts, texts), 3, **notes),
        "collocate_changes": lambda: charts.collocate_changes(
            collocate_table(texts, [a, b]), **notes
        ),
        "association": lambda: charts.association(
            group_table(texts, texts), ([a], [b, c]), events, **notes
        ),
        "spread": lambda: charts.spread(
            group_table(texts, texts), a, "later use", [0.0, 1.0], events, **notes
        ),
        "sense_shares": lambda: charts.sense_shares(share_table(texts, texts), a, events, **notes),
        "frequency": lambda: charts.frequency(frequency_table(texts, texts), "year", a, **notes),
        "keywords": lambda: charts.keywords(keyword_table(texts), a, b, **notes),
        "senses": lambda: charts.senses(sense_table(texts, texts), **notes),
    }


def spec_of(chart):
    """Of a chart from `charts`, or from `study.plot`."""
    return chart.to_dict() if isinstance(chart, charts.Chart) else chart.to_dict(validate=False)


def plotted(chart, *fields):
    """The rows of the chart's data that have all these fields."""
    datasets = spec_of(chart)["datasets"].values()
    return [row for rows in datasets for row in rows if set(fields) <= set(row)]


def caption(chart):
    return " ".join(spec_of(chart)["title"].get("subtitle", []))


class Drawing:
    """A chart's marks, in pixels from the corner of the picture."""

    def __init__(self, chart):
        scene = vl_convert.vegalite_to_scenegraph(spec_of(chart))
        self.size = scene["width"], scene["height"]
        self.all = list(self._walk(scene["scenegraph"], *scene["origin"]))

    def _walk(self, mark, x, y):
        for item in mark["items"]:
            at = x + (item.get("x") or 0), y + (item.get("y") or 0)
            if mark["marktype"] == "group":
                for child in item.get("items", []):
                    yield from self._walk(child, *at)
            elif item.get("opacity") != 0:
                yield Mark(mark["marktype"], mark["role"], *at, item)

    def marks(self, kind, role="mark"):
        return [mark for mark in self.all if (mark.kind, mark.role) == (kind, role)]

    def texts(self, role="mark"):
        return [mark.item["text"] for mark in self.marks("text", role)]

    def outlines(self):
        """The text of each label, with the corners of its box."""
        labels = [mark for mark in self.all if mark.kind == "text" and mark.item.get("text")]
        for mark, (left, top, right, bottom) in zip(labels, _bounds(labels), strict=True):
            turn = math.radians(mark.item.get("angle") or 0)
            rotation = [[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]]
            corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
            yield mark.item["text"], corners @ rotation + (mark.x, mark.y)

    def faults(self):
        """Labels that are cut off or that touch another."""
        found, earlier = [], []
        for text, corners in self.outlines():
            if (corners < 0).any() or (corners > self.size).any():
                found.append((text, "is cut off"))
            found += [(text, other) for other, box in earlier if _touch(corners, box)]
            earlier.append((text, corners))
        return found


def _bounds(labels):
    """Have Vega set each label upright at the origin, and report the box that it fills."""
    defaults = {"align": "left", "baseline": "alphabetic", "fontWeight": "normal", "text": ""}
    defaults |= {"font": "", "fontSize": 11, "limit": 0, "dx": 0, "dy": 0, "lineHeight": None}
    rows = [{key: mark.item.get(key, value) for key, value in defaults.items()} for mark in labels]
    edges = {"x": "x1", "y": "y1", "x2": "x2", "y2": "y2"}
    marks = [
        ("text", "labels", "rows", {key: {"field": key} for key in defaults}),
        ("rule", "boxes", "labels", {key: {"field": f"bounds.{e}"} for key, e in edges.items()}),
    ]
    spec = {
        "data": [{"name": "rows", "values": rows}],
        "marks": [
            {"type": kind, "name": name, "from": {"data": source}, "encode": {"enter": channels}}
            for kind, name, source, channels in marks
        ],
    }
    boxes = vl_convert.vega_to_scenegraph(spec)["scenegraph"]["items"][0]["items"][1]["items"]
    return [[box[key] for key in edges] for box in boxes]


def _touch(one, two):
    """Two rectangles are apart if their shadows along some side are."""
    sides = (box[i + 1] - box[i] for box in (one, two) for i in (0, 1))
    shadows = ((one @ side, two @ side) for side in sides)
    return all(a.max() > b.min() and b.max() > a.min() for a, b in shadows)
