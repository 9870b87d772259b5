"""A table as text: rows that keep their column names ("Task: Paint; Owner: María"), its caption, unit and notes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rumbo.language.sentences import sentence_spans
from rumbo.messages import Language
from rumbo.sources.document import Block, Fields, Kind, TableContext
from rumbo.sources.readers.inline import LinkedText, concatenate
from rumbo.sources.table import (
    SECTION_MARK,
    Cell,
    Table,
    TableRow,
    is_figure,
    is_numbered_caption,
    note_mark,
    section_name,
    unit_in,
    unseparated,
)

_LINES_ABOVE = 4
_NOTES_BELOW = 12
_MAX_TITLE_WORDS = 25
_MAX_CAPTION_WORDS = 50
_MENTIONS_TABLE = re.compile(
    r"\b(?:following tables?|tables? below|siguientes? (?:tabla|cuadro)|(?:tabla|cuadro) siguiente)", re.I
)


def row_lines(table: Table) -> Iterator[tuple[TableRow, LinkedText, Kind, Fields]]:
    rows = [row for row in table.rows if row.cells]
    columns = _field_names(table)
    names = {column: unseparated(name.removesuffix(":"), is_named=False) for column, name in table.columns.items()}
    for index, row in enumerate(rows):
        cells = row.cells
        own = cells if index and columns else columns
        fields = tuple((columns[column], cells[column].text if column in cells else "") for column in own)
        first = next(iter(cells.values()))
        is_lone = all(cell is first for cell in cells.values())
        opens_section = is_lone and any(
            after.section == first.text != row.section for after in rows[index + 1 : index + 2]
        )
        line = _line(cells, {} if opens_section else names)
        # A lone cell with no name before it is ordinary text.
        kind: Kind = "paragraph" if line.text == first.text else "row"
        if row.section and not opens_section:
            line = concatenate((LinkedText(section_name(row.section)), line), SECTION_MARK)
        yield row, line, kind, fields


def is_note_row(row: TableRow) -> bool:
    """Notes are often laid out as a table of two columns: the mark, and the text."""
    texts = [cell.text for cell in dict.fromkeys(row.cells.values())]
    return len(texts) == 2 and note_mark(" ".join(texts)) == texts[0]


def _field_names(table: Table) -> dict[int, str]:
    """A different name for each column, in order. A plain list has none."""
    columns = sorted(set(table.columns).union(*(row.cells for row in table.rows)))
    seen, named = Counter[str](), {}
    for number, column in enumerate(columns, 1):
        seen[name := table.columns.get(column) or str(number)] += 1
        named[column] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return named if table.columns or len(columns) > 1 else {}


def _line(row: Mapping[int, Cell], names: Mapping[int, str]) -> LinkedText:
    # Nearly every row of a long sheet is so, and is written much faster.
    if len(set(row.values())) == len(row) > 2 and all(cell.text and not cell.links for cell in row.values()):
        named = [(names.get(column), cell.text) for column, cell in row.items()]
        return LinkedText(
            "; ".join([f"{x}: {unseparated(y)}" if x else unseparated(y, is_named=False) for x, y in named])
        )
    labels: dict[Cell, dict[str, None]] = {}
    for column, cell in row.items():
        labels.setdefault(cell, {})[names.get(column, "")] = None
    cells = list(labels)
    if len(cells) == 1 and (len(row) > 1 or not any(labels[cells[0]])):
        return LinkedText(cells[0].text, cells[0].links)
    if len(cells) == 2 and not names and not is_figure(cells[0].text):
        joint = " " if cells[0].text.endswith(":") else ": "
        return concatenate([_value(cells[0], is_named=False), _value(cells[1], is_named=True)], joint)
    fields = []
    for cell, own in labels.items():
        name = " / ".join(filter(None, own))
        fields.append(concatenate((LinkedText(name), _value(cell, is_named=bool(name))), ": "))
    return concatenate(fields, "; ")


def _value(cell: Cell, *, is_named: bool) -> LinkedText:
    return LinkedText(unseparated(cell.text, is_named=is_named), cell.links)


def give_context(blocks: list[Block], start: int, end: int, language: Language) -> None:
    """Completes the context of the table in `blocks[start:end]`. The blocks that it is taken from join the table."""
    given = blocks[start].table
    assert given
    has_figures = any(is_figure(value) for block in blocks[start : min(end, start + 30)] for _, value in block.fields)
    above = [] if given.caption else _titles(blocks, start, has_figures)
    titles = [block.text for block in above]
    lead = (
        ""
        if given.caption or any(not _is_unit(title) for title in titles)
        else _lead(blocks, start - len(above), language)
    )
    caption = given.caption or " · ".join(title for title in titles if not _is_unit(title)) or lead
    if lead and lead == _shortened(blocks[start - len(above) - 1].text):
        above.insert(0, blocks[start - len(above) - 1])
    unit = given.unit or next(filter(None, map(unit_in, (*reversed(titles), caption))), "")
    if not unit and has_figures:
        unit = _unit_nearby(blocks, start - len(above))
    below = _notes(blocks, end)
    notes = (*given.notes, *(block.text for block in below))
    if not caption and _is_caption_below(blocks, end + len(below)):
        below.append(blocks[end + len(below)])
        caption = below[-1].text
    context = TableContext(_shortened(caption), unit, notes)
    if context != given or above or below:
        for index in range(start - len(above), end + len(below)):
            blocks[index] = replace(blocks[index], table=context)


def _titles(blocks: Sequence[Block], start: int, has_figures: bool) -> list[Block]:
    """The short lines just above: a caption, a unit, and over figures also any title or heading."""
    found: list[Block] = []
    for block in reversed(blocks[max(0, start - _LINES_ABOVE) : start]):
        text, words = block.text, block.text.count(" ")
        if not _is_free(block) or not _is_near(block, blocks[start]):
            break
        if is_numbered_caption(text) and words < _MAX_CAPTION_WORDS and not _is_sentence(text):
            return [block, *found]
        is_title = (
            words < _MAX_TITLE_WORDS
            and text[-1] not in ".:;,?!"
            and block.kind not in ("item", "note")
            and ": " not in text
        )
        if not _is_unit(text) and not (has_figures and is_title and any(map(str.isalpha, text))):
            break
        found.insert(0, block)
        if block.kind == "heading" and not _is_unit(text) and not text.startswith("(") and block.place.unit != "page":
            break
    return found


def _lead(blocks: Sequence[Block], start: int, language: Language) -> str:
    """The sentence that introduces the table."""
    if not start or not _is_free(before := blocks[start - 1]) or not _is_near(before, blocks[start]):
        return ""
    text = before.text[-2000:]
    sentences = [text[first:last] for first, last in sentence_spans(text, language)]
    named = [each for each in sentences if _MENTIONS_TABLE.search(each)]
    return sentences[-1] if text.endswith(":") and sentences else named[-1] if named else ""


def _unit_nearby(blocks: Sequence[Block], start: int) -> str:
    """That of the paragraph above, if it speaks of the table, or else of the heading."""
    if start and _is_free(before := blocks[start - 1]) and _is_near(before, blocks[start]):
        introduces = before.text.endswith(":") or _MENTIONS_TABLE.search(before.text)
        if introduces and (unit := unit_in(before.text)):
            return unit
    return next(filter(None, map(unit_in, blocks[start].headings[-1:])), "")


def _notes(blocks: Sequence[Block], end: int) -> list[Block]:
    found = []
    for block in blocks[end : end + _NOTES_BELOW]:
        if not _is_free(block) or block.kind == "heading" or note_mark(block.text) is None:
            break
        found.append(block)
    return found


def _is_caption_below(blocks: Sequence[Block], at: int) -> bool:
    """A caption under a table is its own unless a table with none follows."""
    if at == len(blocks) or not _is_free(block := blocks[at]) or block.kind == "heading":
        return False
    is_caption = block.text[:3].lower() in ("tab", "cua") and is_numbered_caption(block.text)
    following = next((each.table for each in blocks[at + 1 : at + 4] if each.table), None)
    return is_caption and not _is_sentence(block.text) and (following is None or bool(following.caption))


def _is_free(block: Block) -> bool:
    return block.table is None and block.kind not in ("code", "menu", "row")


def _is_near(block: Block, row: Block) -> bool:
    one, other = block.place, row.place
    if (one.unit, one.within, one.sheet) != (other.unit, other.within, other.sheet):
        return False
    return one.unit not in ("page", "slide") or other.number - one.number - len(block.turns) <= (one.unit == "page")


def _is_unit(text: str) -> bool:
    return unit_in(text) == text


def _is_sentence(text: str) -> bool:
    """As in "Table 3 shows…"."""
    return bool(re.match(r"\S+ \S*[^\s.:–—-] [a-z]", text))


def _shortened(caption: str) -> str:
    words = caption.split(" ")
    return caption if len(words) <= _MAX_CAPTION_WORDS else " ".join(words[:_MAX_CAPTION_WORDS]) + "…"
