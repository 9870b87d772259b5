"""Showing what was worked out, and from what."""

from pathlib import Path

from rumbo.cli.screen import Screen
from rumbo.messages import quoted
from rumbo.operations.documents.calculations import Calculated


def calculate(result: Calculated, screen: Screen) -> None:
    from rumbo.report.workings import MOST_TERMS, quantity, worked_formula

    for it in result.calculations:
        screen.line(f"{it.name} = {worked_formula(it)} = ", (quantity(it), "bold"))
        cited = [citation for each in it.inputs for citation in each.citations]
        for each in list(dict.fromkeys(cited))[:MOST_TERMS]:
            screen.line((f"{Path(each.source).name} · {each.locator}: {quoted(each.quote)}", "dim"), indent=2)
    for refused in result.refused:
        screen.line((f"✗ {refused.name}: ", "red"), refused.reason)
