"""Labels and formats for a run's kind, status, cost and duration."""

import json
from typing import Any

from rumbo.messages import say
from rumbo.operations.runs.results import KIND_NAMES
from rumbo.operations.runs.trace_labels import duration_text, outcome_text, step_text
from rumbo.report.labels import figure
from rumbo.runs import spending
from rumbo.runs.errors import STATUS_NAMES
from rumbo.workflows.research import plan

KINDS, STATUSES = KIND_NAMES, STATUS_NAMES
duration, outcome, step = duration_text, outcome_text, step_text
LISTS, SMALL_MODEL, limit_warning = plan.LISTS, plan.SMALL_MODEL, spending.limit_warning


def money(usd: float) -> str:
    amount = figure(usd, 4 if 0 < usd < 0.01 else 3 if 0 < usd < 0.1 else 2)
    return say(f"${amount}", f"{amount} US$")


def plain(value: Any) -> str:
    """A JSON value for a person to read."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2, default=str)
