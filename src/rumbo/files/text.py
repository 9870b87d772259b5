"""Text files: decoding their bytes, and splitting CSV and TSV rows on whichever separator they use."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import inf

from bs4.dammit import UnicodeDammit

from rumbo.files import errors
from rumbo.files.errors import MAX_TEXT_CHARACTERS, RefusedError, too_much_text

# Pages that say they are Latin-1 are read as Windows-1252 by every browser.
_MEANS_WINDOWS = (None, "iso-8859-1", "latin-1", "latin1", "us-ascii")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_SAMPLE = 20_000

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(data: bytes, charset: str | None) -> str:
    """`charset` is the encoding that the file, or whoever sent it, declares. Valid UTF-8 is always UTF-8."""
    declared = "windows-1252" if (charset and charset.lower()) in _MEANS_WINDOWS else str(charset)
    text = UnicodeDammit(data, user_encodings=["utf-8", declared, "windows-1252"]).unicode_markup
    if text is None or len(_NOT_TEXT.findall(text, 0, _SAMPLE)) > min(len(text), _SAMPLE) / 12:
        raise RefusedError(
            "file_corrupt",
            "is corrupt, or is not text. If it is text, save it as UTF-8.",
            "está dañado o no contiene texto. Si es texto, guárdalo como UTF-8.",
        )
    if len(text) > MAX_TEXT_CHARACTERS:
        raise too_much_text()
    return text.replace("\r\n", "\n").replace("\r", "\n")


# On a tie the comma loses, since it also comes in sentences and decimals.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"```\w*\n(.*)\n```\s*", re.DOTALL)
_SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(errors.MAX_FILE_BYTES)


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
            raise errors.malformed(line, "a quotation mark is never closed", "hay unas comillas sin cerrar")
        line += 1 + sum(value.count("\n") for value in row)
        yield row
