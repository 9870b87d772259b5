"""An outline kept in a spreadsheet or a word processor, as the text that would be pasted from it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rumbo.sources.document import Block
from rumbo.sources.readers import read_into
from rumbo.sources.readers.draft import Draft

_MARKS = {"heading": "# ", "item": "- "}
_WIDEST_INDENT = 80


def outline_text(data: bytes, name: str) -> str:
    """Of a workbook, the first sheet."""
    draft = Draft(name)
    blocks = read_into(draft, data).blocks
    first_sheet = (each for each in enumerate(blocks) if each[1].place.sheet == blocks[0].place.sheet)
    lines: list[str] = []
    for is_table, part in groupby(first_sheet, key=lambda each: bool(each[1].fields)):
        if is_table:
            lines += _pasted([block for _, block in part])
        else:
            lines += (_typed(block, draft.indents.get(position, 0)) for position, block in part)
    return "\n".join(lines)


def _typed(block: Block, indent: int) -> str:
    return " " * min(indent, _WIDEST_INDENT) + _MARKS.get(block.kind, "") + block.text


def _pasted(rows: Sequence[Block]) -> Iterator[str]:
    headings = list(dict.fromkeys(name for row in rows for name, _ in row.fields))
    if not all(map(str.isdigit, headings)):
        yield "\t".join(headings)
    for cells in (dict(row.fields) for row in rows):
        yield "\t".join(cells.get(name, "") for name in headings)
