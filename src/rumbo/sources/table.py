"""A table as data, whatever its format: its cells, the unit that it states, and its text in a passage."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from rumbo.sources.document import Link, Place
from rumbo.sources.passage import Passage

_CURRENCY = r"(?:(?:US|[ACS]|HK|NZ)?[$€£¥]|USD|EUR|GBP|CHF|JPY|RMB|MXN|CAD|AUD|SEK|NOK|DKK|INR)"
_MONEY = r"(?:(?:U\.?S\.? )?dollars|euros?|pounds|d[oó]lares|pesos|libras)"
_SCALE = r"(?:thousands?|millions?|billions?|crores?|lakhs?|miles de (?:millones|\w+)|en miles|mill(?:ones|ón))"
_SHORT = rf"(?:{_CURRENCY} ?(?:['’]?000s?|mn?|mm|bn|k)|[km]{_CURRENCY}|['’]000s?|(?<![,.])000s)"
_STATED = re.compile(
    rf"(?<![\w$€£¥])(?:{_SCALE}|{_SHORT}|(?:in|en) (?:{_MONEY}|{_CURRENCY}|%|percent(?:ages?)?|porcentajes?))"
    r"(?![\w$€£¥])",
    re.IGNORECASE,
)
_BARE = re.compile(rf"\((?:{_CURRENCY}|{_MONEY}|%|percent|porcentaje)\)", re.IGNORECASE)
# "$1.2 million" and "two million" are amounts.
_AMOUNT = re.compile(rf"(?:\d|\b(?:an?|one|two|three|four|five|ten|half|un|dos|tres|medio)) ?{_SCALE}", re.IGNORECASE)
_BRACKETED = re.compile(r"\((?:[^()]|\([^()]{0,30}\)){1,160}\)|\[[^\[\]]{1,160}\]")
_PHRASE = re.compile(
    rf"\b(?:in (?:thousands|millions|billions)(?: of (?:{_MONEY}|{_CURRENCY})|(?! of\b))"
    rf"|en (?:miles de millones|miles|millones)(?: de (?:{_MONEY}|{_CURRENCY})|(?! de\b)))",
    re.IGNORECASE,
)
_WHOLE_LINE = re.compile(
    r"(?:(?:all |unaudited[,;]? )?(?:amounts?|figures|values|data|cifras|importes|datos|valores|units?|unidad(?:es)?"
    rf"|{_MONEY}|{_CURRENCY})(?: and shares?(?: \w+)?)?:? )?"
    r"(?:(?:are )?(?:expressed|stated|expresad[oa]s) )?(?:in |en )?"
    rf"(?:(?:U\.S\. )?{_CURRENCY} ?(?:in )?)?(?:{_SCALE}|{_SHORT}|(?<=n )(?:{_MONEY}|{_CURRENCY}|miles|%))"
    rf"(?: (?:of |de )?(?:{_MONEY}|{_CURRENCY}))?(?:,? \(?(?:except|unless|salvo|excepto).{{1,100}})?[.:]?",
    re.IGNORECASE,
)

Span = tuple[int, int]

SECTION_MARK = " › "

_FIGURE = re.compile(
    r"[-+−–(]?\s?(?:[A-Z]{0,2}\$|[€£¥])?\s?[-−(]?\s?[.,]?\d[\d\s.,:/'-]*\)?\s?(?:%|[$€£]|[A-Z]{3})?\)?"
    r"(?:[⁰¹²³⁴-⁹⁽⁾ᵃ-ᶻ*†‡]*| ?\(\w\))"
)
_NUMBERED_CAPTION = re.compile(r"(?i:tabl[ea]|cuadro|exhibit|figur[ea]) ?(?:[A-Z]{0,2}[.-]?\d|[IVX]+\b)")
_NOTE = re.compile(
    r"(?P<mark>\(\w\)|\(\d\d\)|\[\^?\w{1,3}\]|[*†‡]{1,3}|⁽?[⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠ]+⁾?):? ?(?=[^\s\d]|\d+\s)"
    r"|(?i:notes?|notas?|sources?|fuentes?|n\.?b\.?) ?[:.] "
)
_AROUND_A_LABEL = re.compile(r"^total |\([^()]*\)|, net$|[⁰¹²³⁴-⁹⁽⁾]", re.IGNORECASE)
_MAX_NAME_WORDS = 40
_MAX_FORM_NAME_WORDS = 12


def unit_in(text: str) -> str:
    """The words of a caption, line or cell that state a unit or scale, as printed. Empty if none do."""
    if _BARE.fullmatch(text):
        return text
    if not _STATED.search(text):
        return ""
    if _WHOLE_LINE.fullmatch(text):
        return text
    for bracketed in reversed(_BRACKETED.findall(text)):
        if _STATED.search(bracketed) and not _AMOUNT.search(bracketed):
            return str(bracketed)
    return found[0] if (found := _PHRASE.search(text)) else ""


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """A merged cell is the same object in every position that it covers.

    `is_label` is what the format says, if anything: a header cell, or one set in bold.
    """

    text: str
    links: tuple[Link, ...] = ()
    is_label: bool = False


@dataclass(frozen=True, slots=True)
class TableRow:
    """The cells that hold text, by column and in order. The first is the row's label.

    `section` is the text of the section row that it is under, which is itself a row of one cell. `place` is its own
    page or row of a sheet; without one it is where the builder is.
    """

    cells: Mapping[int, Cell]
    section: str = ""
    place: Place | None = None


@dataclass(frozen=True, slots=True)
class Table:
    """`columns` has each column's full heading, and leaves out any that is uncertain: a wrong name is worse than none.

    A caption, unit or notes that are not given are looked for in the text just before and after the table.
    """

    rows: Sequence[TableRow]
    columns: Mapping[int, str] = field(default_factory=dict)
    caption: str = ""
    unit: str = ""
    notes: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class CellInText:
    """A cell with all that gives it meaning. The cells of one row share their `line`.

    `column` is empty if the column has no certain heading. `unit` is the table's, as printed ("(in millions)"): a
    heading or a label may have its own. `is_label` marks the cell whose value is the row's label.
    """

    row: str
    section: str
    column: str
    value: str
    caption: str
    unit: str
    notes: tuple[str, ...]
    line: Span
    span: Span
    is_label: bool


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text) is not None


def is_numbered_caption(text: str) -> bool:
    return _NUMBERED_CAPTION.match(text) is not None


def note_mark(text: str) -> str | None:
    """The mark that a note begins with, "" for a note on the whole table, and None for any other text."""
    return (found["mark"] or "") if (found := _NOTE.match(text)) else None


def unseparated(text: str, *, is_named: bool = True) -> str:
    """The same words and length, with nothing that reads as the end of a field, or of its name if it has none."""
    text = text.replace("; ", ";\xa0").replace(SECTION_MARK, " ›\xa0")
    return text if is_named else text.replace(": ", ":\xa0")


def section_name(text: str) -> str:
    return unseparated(text.rstrip(": "), is_named=False)


def cells_of(text: str) -> list[CellInText]:
    """The cells of every table in a passage's text, in order. Prose has none."""
    return [cell for table in _tables(text) for row in table.rows for cell in _cells(row, table)]


def row_labels(text: str) -> list[str]:
    """Those of a table's part, less any "Total" before them and anything in brackets. Quicker than `cells_of`."""
    firsts = (line.partition("; ")[0] for line in text.split("\n") if "; " in line)
    return [_AROUND_A_LABEL.sub("", first.rpartition(SECTION_MARK)[2].rpartition(": ")[2]) for first in firsts]


def whole_table(part: Passage, passages: Iterable[Passage]) -> list[Passage]:
    """Those of the passages that are parts of the same table, in order. Pass them all of the part's document."""
    same = (each for each in passages if part.table and (each.source, each.table) == (part.source, part.table))
    return sorted(same, key=lambda each: each.position) or [part]


def compact(*passages: Passage) -> str:
    """The text for a model to read. The parts of a table that follow one another are one pipe table."""
    texts = []
    for (_, number), group in groupby(passages, lambda each: (each.source, each.table)):
        parts = [each.text for each in group]
        texts += [_piped(parts)] if number else parts
    return "\n".join(texts)


class _Field(NamedTuple):
    name: str
    value: str
    start: int


class _Row(NamedTuple):
    section: str
    fields: list[_Field]
    line: Span


class _TableText(NamedTuple):
    caption: str
    unit: str
    rows: list[_Row]
    notes: list[str]


def _tables(text: str) -> Iterator[_TableText]:
    above: list[str] = []
    table: _TableText | None = None
    lines = [(found[0], _row(found[0], found.start())) for found in re.finditer(r".+", text)]
    for index, (line, row) in enumerate(lines):
        if row and len(row.fields) == 1 and not row.section and _is_context(lines, index):
            row = None
        if row:
            if table and (table.notes or any(map(_opens_table, above))):
                yield table
                table = None
            table = table or _TableText(*_caption_and_unit(above), [], [])
            table.rows.append(row)
            above = []
        elif table and not above and note_mark(line) is not None:
            table.notes.append(_spaced(line))
        else:
            above.append(_spaced(line))
    if table:
        yield table


def _is_context(lines: Sequence[tuple[str, _Row | None]], index: int) -> bool:
    """Whether a line such as "Annex: rates" is a caption or a note, and not a row of a form."""
    line = lines[index][0]
    if is_numbered_caption(line) or (index > 0 and note_mark(line) is not None):
        return True
    following = next((row for _, row in lines[index + 1 : index + 3] if row), None)
    if following is None or len(following.fields) == 1 or any(row for _, row in lines[max(0, index - 1) : index]):
        return False
    return not line.startswith(f"{following.fields[0].name}: ")


def _opens_table(line: str) -> bool:
    return is_numbered_caption(line) or bool(unit_in(line)) or line.endswith((".", ":"))


def _caption_and_unit(above: Sequence[str]) -> tuple[str, str]:
    unit = next(filter(None, map(unit_in, reversed(above[-2:]))), "")
    return next((line for line in reversed(above[-2:]) if line != unit), ""), unit


def _row(line: str, offset: int) -> _Row | None:
    first = line.partition("; ")[0]
    section, mark, _ = first.rpartition(SECTION_MARK)
    start = offset + len(section) + len(mark)
    fields = []
    for part in line[start - offset :].split("; "):
        name, colon, value = part.partition(": ")
        fields.append(_Field(name, value, start + len(name) + 2) if colon else _Field("", part, start))
        start += len(part) + 2
    return _Row(_spaced(section), fields, (offset, offset + len(line))) if _are_fields(fields) else None


def _are_fields(fields: Sequence[_Field]) -> bool:
    """Tells a row from a sentence that has colons and semicolons."""
    name = fields[0].name
    is_sentence = fields[-1].value.endswith(".") and fields[-1].value.count(" ") > 2
    if len(fields) == 1:
        return bool(name) and name.count(" ") < _MAX_FORM_NAME_WORDS and not is_sentence
    if any(each.name.count(" ") > _MAX_NAME_WORDS for each in fields):
        return False
    rest = fields[1:]
    if is_sentence:
        return all(each.name and (each.name.count(" ") < 3 or not each.name[0].islower()) for each in rest)
    return 2 * sum(bool(each.name) or is_figure(each.value) or len(each.value) < 3 for each in rest) >= len(rest)


def _cells(row: _Row, table: _TableText) -> Iterator[CellInText]:
    first, is_form = row.fields[0], len(row.fields) == 1
    label = _spaced(first.name if is_form else first.value)
    for each in row.fields:
        yield CellInText(
            row=label,
            section=row.section,
            column="" if is_form else _spaced(each.name),
            value=_spaced(each.value),
            caption=table.caption,
            unit=table.unit,
            notes=tuple(table.notes),
            line=row.line,
            span=(each.start, each.start + len(each.value)),
            is_label=each is first and not is_form,
        )


def _spaced(text: str) -> str:
    return text.replace("\xa0", " ")


def _piped(parts: Sequence[str]) -> str:
    """Rows whose values all have headings share one line of headings. Any other line stays as it is."""
    body: list[str | _Row] = []
    said: set[str] = set()
    notes: dict[str, None] = {}
    for part in parts:
        rows = {row.line[0]: row for table in _tables(part) for row in table.rows}
        is_above = True
        for found in re.finditer(r".+", part):
            line, row = _spaced(found[0]), rows.get(found.start())
            if row:
                is_above = False
                body.append(row if len(row.fields) > 1 and all(each.name for each in row.fields[1:]) else line)
            elif not is_above and note_mark(line) is not None:
                notes[line] = None
            elif not (is_above and line in said):
                said.add(line)
                body.append(line)
    names = {field.name for each in body if isinstance(each, _Row) for field in each.fields}
    body = [_unmerged(each, names) if isinstance(each, _Row) else each for each in body]
    named = [each for each in body if isinstance(each, _Row)]
    columns = _columns(named)
    # In a sparse table the empty cells would cost more than the headings save.
    is_sparse = len(columns) * len(named) > 4 * sum(len(row.fields) for row in named)
    lines, section = [], ""
    for each in body:
        if isinstance(each, str):
            lines.append(each)
        elif is_sparse or len(named) == 1:
            fields = "; ".join(f"{name}: {value}" if name else value for name, value, _ in each.fields)
            lines.append(_spaced(f"{each.section}{SECTION_MARK}{fields}" if each.section else fields))
        else:
            if each is named[0]:
                lines.append(_pipe_line(name for name, _ in columns))
            if each.section and each.section != section:
                lines.append(_pipe_line([f"{each.section}:"]))
            section, values = each.section, _by_column(each)
            cells = [values.get(column, "") for column in columns]
            lines.append(_pipe_line([f"› {cells[0]}" if section else cells[0], *cells[1:]]))
    return "\n".join([*lines, *notes])


def _unmerged(row: _Row, names: set[str]) -> _Row:
    """A cell that spans columns is named "A / B". It goes under each, not under a column of its own."""
    spans = ((field, field.name.split(" / ")) for field in row.fields)
    fields = [each._replace(name=x) for each, own in spans for x in (own if names.issuperset(own) else [each.name])]
    return row._replace(fields=fields)


def _by_column(row: _Row) -> dict[tuple[str, int], str]:
    """Columns that share a heading are told apart by their order."""
    seen, values = Counter[str](), {}
    for name, value, _ in row.fields:
        values[name, seen[name]] = value
        seen[name] += 1
    return values


def _columns(rows: Sequence[_Row]) -> list[tuple[str, int]]:
    """Every column, in an order that agrees with the rows', the fullest first."""
    columns: list[tuple[str, int]] = []
    known: set[tuple[str, int]] = set()
    for shape in sorted(dict.fromkeys(tuple(_by_column(row)) for row in rows), key=len, reverse=True):
        place = 0
        for column in () if known.issuperset(shape) else shape:
            if column not in columns:
                columns.insert(place, column)
            place = columns.index(column) + 1
        known.update(shape)
    return columns


def _pipe_line(cells: Iterable[str]) -> str:
    return "|" + "|".join(_spaced(cell).replace("|", "\\|") for cell in cells) + "|"
