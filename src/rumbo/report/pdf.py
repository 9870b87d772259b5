"""A report as PDF, typeset by Typst. The text reaches the template as data, so it is never markup."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec.json
import typst

from rumbo.report.chart import Chart
from rumbo.report.layout import compose, on_paper
from rumbo.report.structure import Report


def render_pdf(report: Report) -> bytes:
    return _typeset("report.typ", on_paper(compose(report)), format="pdf")


def chart_picture(chart: Chart) -> bytes:
    """The chart as a PNG as wide as a page's text."""
    return _typeset("picture.typ", chart, format="png", ppi=220)


def _typeset(template: str, data: object, **options: Any) -> bytes:
    main = str(files("rumbo.report").joinpath("templates", template))
    inputs = {"data": msgspec.json.encode(data).decode()}
    content: bytes = typst.compile(main, font_paths=_fonts(), sys_inputs=inputs, **options)
    return content


@cache
def _fonts() -> typst.Fonts:
    """Typst's own fonts, and the system's for scripts that those lack."""
    return typst.Fonts()
