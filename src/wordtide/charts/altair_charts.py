"""Charts as the Python API gives them: in Altair's classes, for users to change."""

from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, cast

import altair as alt

from wordtide.charts import export
from wordtide.charts.chart import Chart, Spec
from wordtide.charts.layout.print_width import Width

AltairChart: TypeAlias = alt.LayerChart | alt.VConcatChart

_TABLE = "wordtide_table"


def to_altair(chart: Chart) -> AltairChart:
    """It shows in a notebook with no network, and its `.save` keeps to its width. Copies' too."""
    made = _view(chart.spec)
    if Width.of(chart.spec):
        kind = _SizedLayers if isinstance(made, alt.LayerChart) else _SizedPanels
        object.__setattr__(made, "__class__", kind)
    # Through __dict__, since Altair would take an attribute for part of the chart.
    made.__dict__[_TABLE] = chart.table
    made.__dict__["_repr_mimebundle_"] = partial(_for_notebook, made)
    return made


def from_altair(chart: AltairChart) -> Chart:
    """With the user's changes. A changed copy has no table."""
    return Chart(chart.to_dict(validate=False), chart.__dict__.get(_TABLE))


def _view(spec: Spec) -> Any:
    parts = dict(spec)
    for key, kind in (("title", alt.TitleParams), ("config", alt.Config)):
        if key in parts:
            parts[key] = kind(**parts[key])
    if "vconcat" in parts:
        panels = [_view(panel) for panel in parts.pop("vconcat")]
        return alt.VConcatChart(vconcat=panels, **parts)
    if "layer" in parts:
        layers = [_view(layer) for layer in parts.pop("layer")]
        return alt.LayerChart(layer=layers, **parts)
    encoding = alt.FacetedEncoding(**parts.pop("encoding"))
    return alt.Chart(encoding=encoding, **parts)


def _for_notebook(chart: AltairChart, *_: object, **__: object) -> dict[str, str]:
    """An image for Jupyter. Altair's own display would fetch its scripts from the internet."""
    svg = export.render(from_altair(chart), "svg").decode()
    return {"image/svg+xml": svg, "text/plain": chart.description}


class _Sized:
    """Altair's own `save` knows nothing of millimetres."""

    def save(self, fp: Any, *more: Any, **options: Any) -> None:
        is_picture = isinstance(fp, str | Path) and Path(fp).suffix.lower()[1:] in export.FORMATS
        if is_picture and not more and not options:
            return export.save(from_altair(cast(AltairChart, self)), fp)
        return alt.TopLevelMixin.save(cast(AltairChart, self), fp, *more, **options)


class _SizedLayers(_Sized, alt.LayerChart):
    pass


class _SizedPanels(_Sized, alt.VConcatChart):
    pass
