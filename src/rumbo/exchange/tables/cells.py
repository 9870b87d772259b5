"""Lists, and yes or no, in one cell."""

import re
from collections.abc import Iterable

from rumbo.exchange.tables.table import Line, Table
from rumbo.exchange.vocabulary import plain

_QUOTED = r'"((?:[^"]|"")*)"'
_YES = {"yes", "y", "true", "si", "s", "verdadero", "x", "1", "1 0"}
_NO = {"no", "n", "false", "falso", "0", "0 0"}


def join_items(items: Iterable[str]) -> str:
    return "; ".join('"' + item.replace('"', '""') + '"' if re.search('[;,"\n]', item) else item for item in items)


def split_items(text: str) -> list[str]:
    """Commas part the items only where no semicolon or line end does."""
    mark = ";\n" if re.search("[;\n]", re.sub(_QUOTED, "", text)) else ","
    found = re.findall(rf"\s*(?:{_QUOTED}\s*(?=[{mark}]|$)|([^{mark}]+))", text)
    return [item for quoted, bare in found if (item := quoted.replace('""', '"') or bare.strip())]


def yes_or_no(text: str) -> bool | None:
    if plain(text) in _YES or text[:1] in ("✓", "✔", "☑", "✅"):
        return True
    return False if plain(text) in _NO or text == "☐" else None


def flag(table: Table, line: Line, field: str) -> bool | None:
    if not (text := table.value(line, field)):
        return False if field in table and not table.is_unknown(line, field) else None
    if (answer := yes_or_no(text)) is None:
        raise table.refusal(line, field, "should be yes or no.", "debería ser sí o no.")
    return answer
