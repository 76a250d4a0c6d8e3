"""A finished chart, as a Vega-Lite specification in plain dictionaries.

Altair takes longer to load, copy and check a chart than Vega does to draw it, so only the Python
API wraps a chart in its classes. See `altair_charts.py`.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from wordtide.charts import vega

Spec: TypeAlias = dict[str, Any]

_SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"


@dataclass(eq=False)
class Chart:
    spec: Spec  # each layer holds its own rows
    table: pl.DataFrame | None = None  # the answer that it shows

    @property
    def description(self) -> str:
        return self.spec.get("description", "Chart")

    def to_dict(self) -> Spec:
        """A copy in JSON's own types. Rows that several layers share are there once."""
        names: dict[str, str] = {}  # of each set of rows, by its JSON

        def with_named_data(view: Spec) -> Spec:
            view = dict(view)
            for key in ("layer", "vconcat"):
                if key in view:
                    view[key] = [with_named_data(part) for part in view[key]]
            data = view.get("data") or {}
            if data.keys() == {"values"}:  # A user's own may have a name or a format as well.
                rows = json.dumps(data["values"], default=_plain)
                view["data"] = {"name": names.setdefault(rows, f"rows-{len(names)}")}
            return view

        spec = json.loads(json.dumps(with_named_data(self.spec), default=_plain))
        datasets = {name: json.loads(rows) for rows, name in names.items()}
        datasets |= spec.pop("datasets", {})  # those that Altair has named
        return {"$schema": _SCHEMA, "datasets": datasets} | spec

    @cached_property
    def svg(self) -> str:
        """As Vega draws it, in pixels."""
        return vega.to_svg(self.to_dict())


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return list(value) if isinstance(value, Iterable) else str(value)
