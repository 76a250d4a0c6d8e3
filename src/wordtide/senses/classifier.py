"""Learning senses from a few labels: a ridge regression on the vectors of uses."""

import numpy as np

_RIDGE = 1.0  # for vectors whose mean squared length is about 1
_SHARPNESS = 2 ** np.arange(0, 5.1, 0.25)  # the values that are tried


def probabilities(vectors: np.ndarray, senses: np.ndarray, count: int) -> np.ndarray:
    """[use, sense], given the number of each use's sense, or -1 where it has no label.

    A labelled use gets the answer of the regression that is fitted to all the other labels.
    """
    from scipy.special import softmax

    known = senses >= 0
    targets = np.eye(count)[senses[known]]
    inputs = np.column_stack([vectors[known], np.ones(len(targets))])
    penalty = np.append(np.full(vectors.shape[1], _RIDGE), 1e-3)  # next to none on the intercept
    solution = np.linalg.solve(inputs.T @ inputs + np.diag(penalty), inputs.T)
    weights = solution @ targets
    scores = vectors @ weights[:-1].astype(vectors.dtype) + weights[-1]
    leverage = np.vecdot(inputs, solution.T)[:, None]
    scores[known] = (inputs @ weights - leverage * targets) / (1 - leverage)
    sharpness, offsets = _calibration(scores[known], targets)
    return softmax(sharpness * scores + offsets, axis=1)


def _calibration(scores: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """The factor and the offsets that make the best probabilities of these scores (Platt)."""
    from scipy.special import log_softmax, softmax

    doubt = 1 / len(targets)  # keeps a faultless classifier from becoming certain
    targets = (targets + doubt) / (1 + doubt * targets.shape[1])
    logits = _SHARPNESS[:, None, None] * scores  # [sharpness, use, sense]
    offsets = np.zeros((len(_SHARPNESS), 1, targets.shape[1]))
    for _ in range(30):
        expected = softmax(logits + offsets, axis=2).sum(axis=1, keepdims=True)
        offsets += np.log(targets.sum(axis=0) / expected)
    best = (targets * log_softmax(logits + offsets, axis=2)).sum(axis=(1, 2)).argmax()
    return float(_SHARPNESS[best]), offsets[best, 0]
