"""For `spread`: how likely each of a term's uses is to have a sense."""

import numpy as np
import polars as pl

from wordtide.compare.comparison import Comparison
from wordtide.corpus.search.terms import Sense
from wordtide.embed.models import Models
from wordtide.private_columns import ROW, USE
from wordtide.senses.sense_shares import shares
from wordtide.senses.sense_terms import suggestions_for
from wordtide.usage.spread_lateness import Lateness

_SURE = 1e-6  # the least probability


def by_sense(sense: Sense, models: Models, uses: pl.DataFrame, documents: pl.DataFrame) -> Lateness:
    """The classifier's probabilities, moved so that each slice's mean is its share in `senses`.

    Left alone they would lean to the commoner sense. A use that a person labelled counts as that.
    """
    from scipy.special import logit

    found, corpus = suggestions_for(models, sense.whole), models.corpus
    assert found is not None
    every, number = found.labels.subject.uses, found.names.index(sense.sense)
    slices = corpus.documents["slice"].gather(every[ROW])
    log_odds = logit(found.probabilities[:, number].clip(_SURE, 1 - _SURE))
    is_labelled = found.given >= 0
    chances = np.where(is_labelled, found.given == number, found.probabilities[:, number])

    table = shares(
        found, Comparison.of_any(corpus, {}, with_copies=True), None, models.settings.seed
    )
    known = table.filter(label=sense.sense).drop_nulls("share")
    for label, share in known.select("slice", "share").iter_rows():
        is_here = slices.eq_missing(label).to_numpy()
        to_share_out = share * is_here.sum() - chances[is_here & is_labelled].sum()
        chances[is_here & ~is_labelled] = _adding_up(log_odds[is_here & ~is_labelled], to_share_out)

    numbered = every.select(ROW, "position").with_row_index(USE)
    own = chances[uses.join(numbered, on=[ROW, "position"], maintain_order="left")[USE]]
    rule = (
        f'The share is that of "{sense.sense}" among the uses of "{sense.whole.name}". An '
        "unlabelled use counts by its chance of that sense, so groups may differ more than they "
        "seem to, and the intervals leave out the error of the labelled sample."
    )
    return Lateness(own, own, rule)


def _adding_up(log_odds: np.ndarray, total: float) -> np.ndarray:
    """Probabilities whose odds are all multiplied alike, until they have this sum. By bisection."""
    from scipy.special import expit

    low, high = -30.0, 30.0
    for _ in range(40):
        middle = (low + high) / 2
        if expit(log_odds + middle).sum() < total:
            low = middle
        else:
            high = middle
    return expit(log_odds + low)
