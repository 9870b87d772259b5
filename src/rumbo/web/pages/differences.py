"""What a change did to a record, field by field, in words."""

from datetime import date, datetime
from typing import Any, NamedTuple

from rumbo.operations.change_wording import LABELS, value_text
from rumbo.operations.project_results import ChangeInfo
from rumbo.plain_text import cut_short
from rumbo.web.pages.wording import days_between, short_day, stretch

_TOLD_OF_A_WHOLE = ("dates", "repeat", "assignees", "participants", "due")
_LONGEST = 160


class Difference(NamedTuple):
    """`before` is None for a record that was added or removed whole."""

    label: str
    before: str | None
    after: str


def differences(change: ChangeInfo, today: date) -> list[Difference]:
    before, after = _readable(change.before, today), _readable(change.after, today)
    if change.action != "changed":
        whole = after or before
        return [Difference(str(LABELS[key]), None, whole[key]) for key in _TOLD_OF_A_WHOLE if key in whole]
    return [Difference(str(LABELS[key]), before[key], after[key]) for key in after if before[key] != after[key]]


def _readable(values: dict[str, Any], today: date) -> dict[str, str]:
    values = {
        key: short_day(v, today) if isinstance(v, date) and not isinstance(v, datetime) and key in LABELS else v
        for key, v in values.items()
    }
    if "shares" in values:
        values["assignees"] = values["shares"]
    if "end" in values:
        values["dates"] = stretch(values["start"], values["end"], values.get("all_day", False), today)
    elif "finish" in values:
        values["dates"] = values["start"] and days_between(values["start"], values["finish"], today)
    return {key: cut_short(value_text(key, values[key]), _LONGEST) for key in LABELS if key in values}
