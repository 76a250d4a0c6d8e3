"""Fold sums at a quarter of their size: a cell holds a mass, a scale, and one byte a number.

Every word's sums are rounded so, whether they are stored or not, and however they were made.
"""

import numpy as np

from wordtide.change.methods.context_test.statistics import Sums

Array = np.ndarray


def cell_type(width: int) -> np.dtype:
    return np.dtype([("mass", "f4"), ("scale", "f4"), ("sum", "i1", (width,))])


def packed(sums: Array, mass: Array, style: Array) -> Array:
    """Cells for sums [..., dimension], from which their fold's `style` is taken out."""
    cells = np.empty(mass.shape, cell_type(sums.shape[-1]))
    cells["mass"] = mass
    own = sums - cells["mass"][..., None] * style
    cells["scale"] = np.abs(own).max(axis=-1) / 127 + 1e-30
    own /= cells["scale"][..., None]
    cells["sum"] = np.rint(own, out=own)
    return cells


def unpacked(cells: Array) -> Sums:
    return cells["sum"] * cells["scale"][..., None], cells["mass"].copy()
