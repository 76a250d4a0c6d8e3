"""A lens keeps the directions of an encoder's vectors in which the senses of one word differ.

`benchmarks/fit_lens.py` makes one from SemCor.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from wordtide.runtime.errors import WordtideError
from wordtide.runtime.messages import Message, Option

_FOLDER = Path(__file__).with_name("lenses")


@dataclass(frozen=True, eq=False)
class Lens:
    """Through a lens, two uses of one sense lie at a median distance of 1."""

    mean: np.ndarray
    axes: np.ndarray  # a column for each direction
    sense_gap: float  # the least squared distance between the centres of two senses

    def project(self, vectors: np.ndarray) -> np.ndarray:
        if vectors.shape[1] != len(self.mean):
            raise WordtideError(
                f"This encoder's vectors have {vectors.shape[1]} dimensions, but the model whose "
                f"name it bears has {len(self.mean)}.",
                advice=Message("Rename its folder, or choose another ", Option("encoder"), "."),
            )
        return (vectors - self.mean) @ self.axes

    def save(self, path: Path) -> None:
        mean, axes = self.mean.astype(np.float32), self.axes.astype(np.float32)
        np.savez(path, mean=mean, axes=axes, sense_gap=self.sense_gap)


def lens_file(encoder: str) -> Path:
    """Only the last part of a name counts, so a copy of the model in a folder has its lens too."""
    return _FOLDER / f"{Path(encoder).name.lower()}.npz"


@cache
def lens_of(encoder: str) -> Lens | None:
    if lens_file(encoder) not in _FOLDER.iterdir():
        return None
    with np.load(lens_file(encoder)) as arrays:
        return Lens(arrays["mean"], arrays["axes"], float(arrays["sense_gap"]))


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From each row of one to each row of the other.

    Vectors through a lens are compared by distance and not by angle. An angle depends on where
    the origin is, and so on the word and on its language.
    """
    from scipy.spatial.distance import cdist

    return cdist(first, second, "sqeuclidean")
