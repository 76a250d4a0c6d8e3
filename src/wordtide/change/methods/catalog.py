"""The table of methods. Front ends read it too, so a scorer is imported only when it is needed."""

from dataclasses import dataclass

Work = tuple[str, str, str]  # a reference: what precedes its venue, the venue, and what follows

_ACL = "Proceedings of the {} Annual Meeting of the Association for Computational Linguistics"
_BENJAMINI = (
    "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing.",
    "Journal of the Royal Statistical Society, Series B",
    ", 57(1), 289–300",
)
_COX = (
    "Cox, D. R. (1961). Tests of separate families of hypotheses.",
    "Proceedings of the Fourth Berkeley Symposium on Mathematical Statistics and Probability",
    ", volume 1, 105–123",
)
_FIELLER = (
    "Fieller, E. C. (1954). Some problems in interval estimation.",
    "Journal of the Royal Statistical Society, Series B",
    ", 16(2), 175–185",
)
_JASA = "Journal of the American Statistical Association"
_HAMILTON = (
    "Hamilton, W. L., Leskovec, J. and Jurafsky, D. (2016). Diachronic word embeddings reveal "
    "statistical laws of semantic change.",
    _ACL.format("54th"),
    ", volume 1, 1489–1501",
)
_KHODAK = (
    "Khodak, M., Saunshi, N., Liang, Y., Ma, T., Stewart, B. and Arora, S. (2018). A la carte "
    "embedding: cheap but effective induction of semantic feature vectors.",
    _ACL.format("56th"),
    ", volume 1, 12–22",
)
_LI = (
    "Li, R., Tian, P. and Wang, S. (2021). Study concept drift in 150-year English literature.",
    "1st Workshop on AI + Informetrics (AII2021)",
    "",
)
_LI_MORGAN = (
    "Li, F., Morgan, K. L. and Zaslavsky, A. M. (2018). Balancing covariates via propensity score "
    "weighting.",
    _JASA,
    ", 113(521), 390–400",
)
_MILLER = (
    "Miller, G. A., Leacock, C., Tengi, R. and Bunker, R. T. (1993). A semantic concordance.",
    "Proceedings of the Workshop on Human Language Technology",
    ", 303–308",
)
_RODRIGUEZ = (
    "Rodriguez, P. L., Spirling, A. and Stewart, B. M. (2023). Embedding regression: models for "
    "context-specific description and inference.",
    "American Political Science Review",
    ", 117(4), 1255–1274",
)


@dataclass(frozen=True)
class Method:
    scorer: str  # a subclass of `Scorer`, as module:name below this package
    label: str
    caption: str  # what its score is
    citations: tuple[Work, ...]
    columns: tuple[str, ...] = ()  # that follow `score`
    similarity: str | None = None  # the column that is 1 − score; words tie where it is 0
    flags: bool = True  # whether misleading words are set aside
    slow: bool = False  # it needs the encoder, so it scores a shortlist and has no timeline


METHODS = {
    "context": Method(
        scorer="context_test.scoring:ContextTest",
        label="Context test",
        caption="Change of context",
        citations=(_BENJAMINI, _COX, _FIELLER, _KHODAK, _LI_MORGAN, _RODRIGUEZ),
        columns=("p", "q"),
    ),
    "jaccard": Method(
        scorer="jaccard:Jaccard",
        label="Jaccard",
        caption="1 − Jaccard similarity of neighbours",
        citations=(_LI,),
        columns=("jaccard",),
        similarity="jaccard",
        flags=False,  # the paper's ranking stays as the paper has it
    ),
    "cosine": Method(
        scorer="cosine:Cosine", label="Cosine", caption="Cosine distance", citations=(_HAMILTON,)
    ),
    "contextual": Method(
        scorer="encoder_test.scoring:ContextualTest",
        label="Contextual (slow)",
        caption="Change of use",
        citations=(_BENJAMINI, _MILLER),
        columns=("p", "q"),
        flags=False,
        slow=True,
    ),
}
QUICK = [name for name, method in METHODS.items() if not method.slow]
