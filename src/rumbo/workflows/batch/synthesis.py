"""A table's synthesis: figures by code, and a model's remarks, kept only if the rows that they cite bear them out."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from pydantic import BaseModel, create_model

from rumbo.evidence.origins import unplaced_figures
from rumbo.language.tokens import estimate_tokens
from rumbo.models.gateway import Gateway
from rumbo.report.characters import one_line
from rumbo.workflows.batch.asking import PROMPTS
from rumbo.workflows.batch.choosing import spread
from rumbo.workflows.batch.table import Row, Table
from rumbo.workflows.batch.wording import value_of
from rumbo.workflows.judging import Case, Setting, judge
from rumbo.workflows.prompts import LANGUAGE_NAMES, Prompt, ask_about, clipped, render
from rumbo.workflows.source import Source

MOST_READ_TO_REMARK = 8000
_LONGEST_VALUE = 300

_Remark: Any = create_model("Remark", rows=clipped(list[str], 12), text=str)
_Remarks: type[BaseModel] = create_model("Remarks", remarks=clipped(list[_Remark], 4))


def remarks_on(gateway: Gateway, table: Table, figures: Sequence[str], today: date) -> tuple[str, ...]:
    lines = [_line(row) for row in table.rows if row.status == "done"]
    fitting = MOST_READ_TO_REMARK * len(lines) // sum(estimate_tokens(line) + 8 for line in lines)
    numbered = [(f"R{n}", line) for n, line in enumerate(spread(lines, max(fitting, 1)), 1)]

    def prompt_for(rows: Sequence[tuple[str, str]]) -> Prompt:
        values = {"instruction": table.instruction, "figures": figures, "total": len(lines)}
        return render(PROMPTS / "remarks.j2", language=LANGUAGE_NAMES[table.language], rows=dict(rows), **values)

    reply, shown = ask_about(
        gateway, "planner", numbered, prompt_for, lambda _: _Remarks, step="synthesis", output_tokens=700
    )
    rows, cases = dict(shown), {}
    for remark in reply.model_dump()["remarks"]:
        text, cited = one_line(remark["text"]), [rows[id] for id in remark["rows"] if id in rows]
        if text and cited and not unplaced_figures(text, cited, with_counts=True):
            cases[text] = Case(text, tuple(Source("The table", row) for row in cited))
    # A remark may compare its rows with the others, so the grader reads them all.
    setting = Setting((table.instruction,), "\n".join([*figures, *rows.values()]), today.isoformat())
    verdicts = judge(gateway, list(cases.values()), step="synthesis", setting=setting).verdicts
    return tuple(text for text, verdict in zip(cases, verdicts, strict=True) if verdict == "supported")


def _line(row: Row) -> str:
    cells = [(name, value_of(cell) + (f" ({cell.reason})" if cell.reason else "")) for name, cell in row.cells.items()]
    texts = [("", row.text)] if row.text else []
    parts = [
        f"{name}: ".lstrip(": ") + (value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]} […]")
        for name, value in (*texts, *cells)
    ]
    return one_line(" | ".join([row.item, *parts]))
