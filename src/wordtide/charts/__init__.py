"""Figures: a Polars table in, a Vega-Lite chart out."""

from wordtide.charts.chart import Chart
from wordtide.charts.export import render, save
from wordtide.charts.figures.balance import balance
from wordtide.charts.figures.drift import drift
from wordtide.charts.figures.frequency import frequency, keywords
from wordtide.charts.figures.heat_map import concept_heatmap
from wordtide.charts.figures.jaccard import distribution, k_sensitivity
from wordtide.charts.figures.neighbors import neighbors
from wordtide.charts.figures.over_time import senses, trend
from wordtide.charts.figures.sense_shares import sense_shares
from wordtide.charts.figures.ternary import ternary
from wordtide.charts.figures.timeline import timeline
from wordtide.charts.figures.usage import association, collocate_changes, collocates, spread
from wordtide.charts.figures.word_map import word_map
from wordtide.charts.layout.print_width import fit

__all__ = [
    "Chart",
    "association",
    "balance",
    "collocate_changes",
    "collocates",
    "concept_heatmap",
    "distribution",
    "drift",
    "fit",
    "frequency",
    "k_sensitivity",
    "keywords",
    "neighbors",
    "render",
    "save",
    "sense_shares",
    "senses",
    "spread",
    "ternary",
    "timeline",
    "trend",
    "word_map",
]
