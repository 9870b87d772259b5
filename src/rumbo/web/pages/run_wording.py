"""How pages write a run's kind, status, money and time."""

import json
from typing import Any

from rumbo.messages import say
from rumbo.operations.call_wording import duration_text, outcome_text, step_text
from rumbo.operations.run_kinds import KIND_NAMES
from rumbo.report.wording import figure
from rumbo.runs.refusals import STATUS_NAMES

KINDS, STATUSES = KIND_NAMES, STATUS_NAMES
duration, outcome, step = duration_text, outcome_text, step_text


def money(usd: float) -> str:
    amount = figure(usd, 4 if 0 < usd < 0.01 else 3 if 0 < usd < 0.1 else 2)
    return say(f"${amount}", f"{amount} US$")


def plain(value: Any) -> str:
    """A JSON value for a person to read."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2, default=str)
