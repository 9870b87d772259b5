"""An outline kept in a spreadsheet or a word processor, as the text that would be pasted from it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rumbo.exchange.tables.headings import task_field
from rumbo.messages import Message
from rumbo.sources.document import Block
from rumbo.sources.readers import read_into
from rumbo.sources.readers.builder import DocumentBuilder

_MARKS = {"heading": "# ", "item": "- "}
_WIDEST_INDENT = 80


def outline_text(data: bytes, name: str) -> tuple[str, list[Message]]:
    """Of a workbook, the first sheet and those that go on from it; and what was left out, or could not be read."""
    draft = DocumentBuilder(name, with_numbers=False)
    document = read_into(draft, data)
    numbered = enumerate(document.blocks)
    sheets = [list(blocks) for _, blocks in groupby(numbered, key=lambda each: each[1].place.sheet)]
    kept, left_out = sheets[0] if sheets else [], [each.reason for each in document.unreadable]
    for sheet in sheets[1:]:
        if _goes_on([block for _, block in kept], [block for _, block in sheet]):
            kept += (each for each in sheet if each[1].fields)
        else:
            left_out.append(_sheet_left_out(str(sheet[0][1].place.sheet)))
    lines: list[str] = []
    for is_table, part in groupby(kept, key=lambda each: bool(each[1].fields)):
        if is_table:
            lines += _pasted([block for _, block in part])
        else:
            lines += (_typed(block, draft.indents.get(position, 0)) for position, block in part)
    return "\n".join(lines), left_out


def _sheet_left_out(name: str) -> Message:
    return Message(
        f"The sheet “{name}” was left out: it does not go on from the first, with its headings and its numbers.",
        f"Se omite la hoja «{name}»: no continúa la primera, con sus encabezados y su numeración.",
    )


def _goes_on(earlier: Sequence[Block], later: Sequence[Block]) -> bool:
    """Whether it has the same headings, and no number in either could be of a row of the other."""
    first, second = ([name for block in each for name, _ in block.fields] for each in (earlier, later))
    if not (second and earlier[-1].fields and first[0] == second[0]) or second[0].isdigit():
        return False
    rows = [block.fields for block in (*earlier, *later) if block.fields]
    links = (value for row in rows for name, value in row if _is_for_prerequisites(name))
    labels = [row[0][1] for row in rows]
    are_numbered_on = len(set(labels)) == len(labels) and all(label[:1].isdigit() for label in labels)
    is_alike = set(first) <= set(second) or set(second) <= set(first)
    return is_alike and (are_numbered_on or not any(re.search(r"\d", value) for value in links))


def _is_for_prerequisites(heading: str) -> bool:
    return task_field(heading) == "after" or heading.casefold() in ("after", "needs", "requiere")


def _typed(block: Block, indent: int) -> str:
    return " " * min(indent, _WIDEST_INDENT) + _MARKS.get(block.kind, "") + block.text


def _pasted(rows: Sequence[Block]) -> Iterator[str]:
    headings = list(dict.fromkeys(name for row in rows for name, _ in row.fields))
    if not all(map(str.isdigit, headings)):
        yield "\t".join(headings)
    for cells in (dict(row.fields) for row in rows):
        yield "\t".join(cells.get(name, "") for name in headings)
