"""Every question. Being listed here gives it a command, a route and a place in a bundle."""

from wordtide.questions import check, study_contents
from wordtide.questions.change import balance, drift, jaccard, timeline, turnover
from wordtide.questions.concepts import cfidf, words
from wordtide.questions.question import Figure, Question, Table
from wordtide.questions.usage import (
    associate,
    collocates,
    frequency,
    keywords,
    neighbors,
    passages,
    quote,
    senses,
    spread,
)
from wordtide.questions.usage.label import Labelling

# In the order in which the help lists them.
QUESTIONS: tuple[type[Question], ...] = (
    check.Check,
    check.Variants,
    study_contents.Documents,
    study_contents.Problems,
    study_contents.Slices,
    study_contents.Vocabulary,
    study_contents.DocumentText,
    study_contents.Info,
    drift.Drift,
    drift.DriftFigure,
    keywords.Keywords,
    keywords.KeywordsFigure,
    turnover.Turnover,
    balance.Balance,
    balance.BalanceFigure,
    jaccard.DistributionFigure,
    jaccard.KSensitivityFigure,
    frequency.Frequency,
    frequency.FrequencyFigure,
    timeline.Timeline,
    timeline.TimelineFigure,
    passages.Passages,
    quote.Quote,
    collocates.Collocates,
    collocates.CollocatesFigure,
    neighbors.Neighbors,
    neighbors.NeighborsFigure,
    neighbors.MapFigure,
    associate.Associate,
    associate.AssociateFigure,
    spread.Spread,
    spread.SpreadFigure,
    senses.Senses,
    senses.SensesFigure,
    words.ConceptWords,
    cfidf.Cfidf,
    cfidf.TernaryFigure,
    cfidf.HeatMapFigure,
    cfidf.TrendFigure,
)
TABLES = [kind for kind in QUESTIONS if issubclass(kind, Table)]
FIGURES = [kind for kind in QUESTIONS if issubclass(kind, Figure)]
# `label` can change the study, so it is never asked on a user's behalf, and its route only reads.
_WITH_ROUTES: list[type[Question]] = [*QUESTIONS, Labelling]
ROUTES = {kind.route(): kind for kind in _WITH_ROUTES}
