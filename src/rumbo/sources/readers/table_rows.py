"""A table's rows as lines that keep their column names: "Task: Paint; Owner: María"."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rumbo.sources.document import Fields, Kind
from rumbo.sources.readers.inline import Linked, concatenate
from rumbo.sources.table import SECTION_MARK, Cell, Table, TableRow, is_figure, note_mark, section_name, unseparated


def row_lines(table: Table) -> Iterator[tuple[TableRow, Linked, Kind, Fields]]:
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
            line = concatenate((Linked(section_name(row.section)), line), SECTION_MARK)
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


def _line(row: Mapping[int, Cell], names: Mapping[int, str]) -> Linked:
    # Nearly every row of a long sheet is so, and is written much faster.
    if len(set(row.values())) == len(row) > 2 and all(cell.text and not cell.links for cell in row.values()):
        named = [(names.get(column), cell.text) for column, cell in row.items()]
        return Linked("; ".join([f"{x}: {unseparated(y)}" if x else unseparated(y, is_named=False) for x, y in named]))
    labels: dict[Cell, dict[str, None]] = {}
    for column, cell in row.items():
        labels.setdefault(cell, {})[names.get(column, "")] = None
    cells = list(labels)
    if len(cells) == 1 and (len(row) > 1 or not any(labels[cells[0]])):
        return Linked(cells[0].text, cells[0].links)
    if len(cells) == 2 and not names and not is_figure(cells[0].text):
        joint = " " if cells[0].text.endswith(":") else ": "
        return concatenate([_value(cells[0], is_named=False), _value(cells[1], is_named=True)], joint)
    fields = []
    for cell, own in labels.items():
        name = " / ".join(filter(None, own))
        fields.append(concatenate((Linked(name), _value(cell, is_named=bool(name))), ": "))
    return concatenate(fields, "; ")


def _value(cell: Cell, *, is_named: bool) -> Linked:
    return Linked(unseparated(cell.text, is_named=is_named), cell.links)
