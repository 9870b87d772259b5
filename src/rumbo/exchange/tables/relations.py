"""Parents and dependencies in a table, which name other rows by key or by title."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from msgspec.structs import replace

from rumbo.exchange.omissions import Omissions
from rumbo.exchange.references import AND
from rumbo.exchange.rows import LinkRow, SourceLink, SourceRow
from rumbo.exchange.tables import dialects
from rumbo.exchange.tables.cells import HOURS_A_DAY, read_length, split_items, unit_called
from rumbo.exchange.tables.table import SheetRow, SheetTable
from rumbo.language.words import fold
from rumbo.project.names import name_key
from rumbo.project.network import DEEPEST
from rumbo.project.records import LinkType

_TYPES = {"fs": "fs", "ss": "ss", "ff": "ff", "sf": "sf", "fc": "fs", "cc": "ss", "cf": "sf"}
_LAG = r"\s*([+-])\s*(\d[\d.]*(?:e-\d+)?\s*(?:%|[^\W\d]*(?: [^\W\d]+)?)\??)"
_ELAPSED = re.compile(r"(\d+(?:\.\d+)?)\s*(?:e(?:lapsed )?([a-z]+)|([a-z]+?)(?:t| transcurrid[oa]s?| naturales))\??")
_ELAPSED_DAYS = {"minutes": 1 / 1440, "hours": 1 / 24, "days": 1, "weeks": 7, "months": 30}
_TYPED_LINK = re.compile(rf"(.+?)(?:\s|(?<=\d))({'|'.join(_TYPES)})(?:{_LAG})?", re.IGNORECASE)
_LAGGED_LINK = re.compile(rf"(.+)(){_LAG}")
_DECIMAL_COMMA_IN_LAG = re.compile(r"([+-]\s*\d+),(\d+\s*[dhw]|\d+ [^\W\d])")
_ROW_NUMBER = re.compile(r"(?:^|[,;])\s*#?(\d{1,6})(?=$|[,;.+-]|\s*[FSC]{2}|\s[y&+]|\sand)", re.IGNORECASE)
_MOST_COMMAS_IN_A_TITLE = 8


def key_text(text: str) -> str:
    """A spreadsheet may have made 12 into 12.0."""
    return text[:-2] if re.fullmatch(r"\d+\.0", text) else text


def relate(table: SheetTable, rows: Sequence[SourceRow], omissions: Omissions) -> None:
    """Gives every row a key, its parent and its links. The rows are those of the table's lines."""
    _nest_and_name(table, rows)
    index = _Index(table, rows)
    links: dict[str, dict[str, LinkRow]] = defaultdict(dict)
    for position, (line, row) in enumerate(zip(table.lines, rows, strict=True)):
        if parents := table.cells(line, "parent"):
            found = (key for text in parents if (key := index.find(text, position, "parent")))
            row.parent = next(found, parents[-1] if table.value(line, "parent") else None)
        for link in index.links(position, "after"):
            links[str(row.key)][f"{link.task} {link.type}"] = link
        for link in index.links(position, "before"):
            if link.task in index.rows:
                links[str(link.task)].setdefault(f"{row.key} {link.type}", replace(link, task=str(row.key)))
            else:
                omissions.link_to(str(link.task))
    for row in rows:
        row.after = [*links[str(row.key)].values()] or None
    for row in rows:
        if row.is_excerpt and row.after:
            _drop_links_within_a_family(row, index.rows, omissions)


def qualify(rows: Sequence[SourceRow], prefix: str) -> None:
    """Sets a sheet's keys apart from an earlier sheet's."""
    keys = {row.key: f"{prefix}{row.key}" for row in rows}
    for row in rows:
        row.key, row.parent = keys[row.key], keys.get(row.parent, row.parent)
        for link in cast(list[LinkRow], row.after or []):
            link.task = keys.get(link.task, link.task)


def _lagged(kind: LinkType, sign: int, text: str) -> LinkRow | None:
    """A link, yet to be given its task, with a lag such as "2d", "2 edays" or "50%"."""
    if percent := re.fullmatch(r"(\d+(?:\.\d+)?)\s*%", text):
        return SourceLink("", kind, sign * float(percent[1]), unit="percent")
    if lag := read_length(text, "days"):
        return LinkRow("", kind, sign * lag.amount / (HOURS_A_DAY if lag.unit == "hours" else 1))
    if (elapsed := _ELAPSED.fullmatch(fold(text))) and (unit := unit_called(elapsed[2] or elapsed[3])):
        return SourceLink("", kind, sign * float(elapsed[1]) * _ELAPSED_DAYS[unit], unit="elapsed")
    return None


def _nest_and_name(table: SheetTable, rows: Sequence[SourceRow]) -> None:
    """A row with no id of its own is known by its title and its place."""
    above: list[tuple[int, SourceRow]] = []
    seen: Counter[str] = Counter()
    for line, row in zip(table.lines, rows, strict=True):
        level = int(key_text(table.value(line, "level")) or 1) if "level" in table else _depth(table, line)
        while above and above[-1][0] >= level:
            above.pop()
        row.parent = above[-1][1].key if above else None
        above.append((level, row))
        if row.key is None:
            place = row.parent or "/".join(filter(None, (row.project, table.text(line, "parent"))))
            likeness = name_key(f"{place}/{row.title}").lstrip("/")
            seen[likeness] += 1
            row.key = f"{likeness}#{seen[likeness]}"


def _outline_number(text: str) -> str:
    return key_text(text.removesuffix(".").replace(",", "."))


def _depth(table: SheetTable, line: SheetRow) -> int:
    if "wbs" not in table and table.indented_titles:
        return next((depth for depth, column in enumerate(table.columns["title"], 1) if column in line.cells), 1)
    return _outline_number(table.value(line, "wbs")).count(".") + 1


def _numbered(table: SheetTable, rows: Sequence[SourceRow]) -> dict[str, str]:
    """The keys of rows with no id, by their outline numbers or, as Project counts them, their places in the list.

    The latter only where the numbers cannot be those of the sheet's own rows.
    """
    lines = table.lines
    if "key" in table or not lines:
        return {}
    if "wbs" in table:
        codes = [_outline_number(table.value(line, "wbs")) for line in lines]
        counts = Counter(codes)
        return {code: str(row.key) for code, row in zip(codes, rows, strict=True) if counts[code] == 1}
    cells = (cell for line in lines for field in ("after", "before", "parent") for cell in table.cells(line, field))
    numbers = (int(number) for cell in cells for number in _ROW_NUMBER.findall(cell))
    has_gaps = lines[-1].number - lines[0].number >= len(lines)
    if has_gaps or min(numbers, default=lines[0].number) >= lines[0].number:
        return {}
    return {str(place): str(row.key) for place, row in enumerate(rows, 1)}


def _drop_links_within_a_family(row: SourceRow, rows: dict[str, SourceRow], omissions: Omissions) -> None:
    """Other tools let a subtask block its parent. Here a parent already waits for its subtasks."""

    def lineage(key: object) -> set[str]:
        found: set[str] = set()
        while key in rows and len(found) <= DEEPEST and key not in found:
            found.add(str(key))
            key = rows[str(key)].parent
        return found

    links = cast(list[LinkRow], row.after)
    kept = [
        each
        for each in links
        if each.task not in lineage(row.parent) and row.key not in lineage(each.task) - {each.task}
    ]
    if len(kept) < len(links):
        row.after = [*kept] or None
        omissions.note(
            "Links between a task and its own subtasks were left out of",
            "Se omiten los vínculos entre una tarea y sus propias subtareas en",
            row.title,
        )


class _Index:
    def __init__(self, table: SheetTable, rows: Sequence[SourceRow]) -> None:
        self.rows = {str(row.key): row for row in rows}
        self._table, self._in_order = table, rows
        self._keys = {table.text(line, "issue_id"): str(row.key) for line, row in zip(table.lines, rows, strict=True)}
        self._keys |= {key.casefold(): key for key in self.rows} | {key: key for key in self.rows}
        self._keys |= _numbered(table, rows)
        self._keys.pop("", None)
        self._titled: dict[str, list[int]] = defaultdict(list)
        for position, row in enumerate(rows):
            self._titled[name_key(row.title)].append(position)

    def find(self, text: str, position: int, field: str) -> str | None:
        """Among namesakes, a parent is the nearest above, as tools list subtasks below it."""
        if key := self._keys.get(key_text(text)) or self._keys.get(text.casefold()):
            return key
        namesakes, row = self._titled.get(name_key(text), []), self._in_order[position]
        at = bisect_left(namesakes, position)
        others = [each for each in namesakes[max(at - 2, 0) : at + 3] if each != position]
        if len(others) > 1 and field != "parent" and not row.is_excerpt:
            raise self._table.refusal(
                self._table.lines[position],
                field,
                f"could mean several rows called “{text}”. Give them an ID, and refer to it.",
                f"puede referirse a varias filas llamadas «{text}». Ponles un ID y usa ese ID.",
                "ambiguous_name",
            )
        if not namesakes and text.startswith("#"):
            return self._keys.get(text[1:])
        if not others:
            return str(row.key) if namesakes and not row.is_excerpt else None
        return str(self._in_order[namesakes[at - 1] if at else others[0]].key)

    def links(self, position: int, field: str) -> Iterator[LinkRow]:
        line: SheetRow = self._table.lines[position]
        for cell in self._table.cells(line, field) if self._table.value(line, field) else ():
            if all(word in self._keys for word in cell.split()):
                yield from (LinkRow(self._keys[word]) for word in cell.split())
                continue
            if key := self.find(cell, position, field):
                yield LinkRow(key)
                continue
            items = split_items(_DECIMAL_COMMA_IN_LAG.sub(r"\1.\2", dialects.ganttproject_links(cell)))
            start = 0
            while start < len(items):
                link, start = self._next_link(items, start, position, field)
                yield link

    def _next_link(self, items: list[str], start: int, position: int, field: str) -> tuple[LinkRow, int]:
        """A title with commas in it has been split into several items."""
        for end in range(min(len(items), start + _MOST_COMMAS_IN_A_TITLE), start, -1):
            if key := self.find(", ".join(items[start:end]), position, field):
                return LinkRow(key), end
        item = items[start]
        parts = [part.strip() for part in AND.split(item)]
        if len(parts) > 1 and all(self.find(part, position, field) for part in parts):
            items[start : start + 1] = parts
            return self._next_link(items, start, position, field)
        if (long_id := re.search(r"\d{10,}", item)) and long_id[0] in self._keys:
            return LinkRow(self._keys[long_id[0]]), start + 1
        found = _TYPED_LINK.fullmatch(item) or _LAGGED_LINK.fullmatch(item) if len(item) < 2000 else None
        # In PROJ-12, what follows the dash is no lag.
        if found and (found[2] or found[3] == "+" or (found[4] and not found[4][-1].isdigit() and len(found[4]) < 24)):
            key, kind = self.find(found[1].strip(), position, field), cast(LinkType, _TYPES[(found[2] or "fs").lower()])
            link = _lagged(kind, -1 if found[3] == "-" else 1, found[4] or "0")
            if link and (key or not self._in_order[position].is_excerpt):
                return replace(link, task=key or self._outside(found[1], position, field)), start + 1
        return LinkRow(self._outside(item, position, field)), start + 1

    def _outside(self, text: str, position: int, field: str) -> str:
        """A reference to no row of the table, which may yet be to a task of the project."""
        if "key" not in self._table and re.fullmatch(r"#?[\d.]+", text.strip()):
            raise self._table.refusal(
                self._table.lines[position],
                field,
                "gives a number, and it is not clear which row has it. Add a column “ID”, or write the task's title.",
                "da un número y no está claro de qué fila es. Añade una columna «ID» o escribe el título de la tarea.",
                "unknown_task",
            )
        return text
