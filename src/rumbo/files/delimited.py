"""CSV and TSV files, with whichever separator they use."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import inf

from rumbo.files import refusals
from rumbo.files.decoding import decode

# On a tie the comma loses, since it also comes in sentences and decimals.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"```\w*\n(.*)\n```\s*", re.DOTALL)
_SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(refusals.MAX_FILE_BYTES)


def read_rows(data: bytes, charset: str | None = None, *, separator: str | None = None) -> Iterator[list[str]]:
    text = decode(data, charset)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    elif separator is None:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:_SAMPLE_CHARACTERS], candidate))
    return _checked_rows(text, separator)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _fit(sample: str, separator: str) -> float:
    """How many of the rows the separator parts, and into the same number of fields."""
    rows = [row for row in islice(_rows(sample, separator), 200) if any(row)]
    widths = Counter(map(len, rows))
    alike = max((count for width, count in widths.items() if width > 1), default=0)
    # Rows may leave out their last, empty fields.
    parted = len(rows) - widths[1]
    return (alike + parted) / len(rows) if rows else inf


def _checked_rows(text: str, separator: str) -> Iterator[list[str]]:
    """A quotation mark that is never closed would swallow the rows after it."""
    end = "\0end"
    rows = _rows(f"{text}\n{end}", separator)
    line = 1
    for row in rows:
        if row == [end]:
            return
        if row and row[-1].endswith(end):
            raise refusals.malformed(line, "a quotation mark is never closed", "hay unas comillas sin cerrar")
        line += 1 + sum(value.count("\n") for value in row)
        yield row
