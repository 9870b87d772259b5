"""The date that a document gives itself, on a line of its own near the top, perhaps after a place."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from rumbo.errors import RumboError
from rumbo.messages import Language

_PLACE = r"[A-ZÁÉÍÓÚ][^\W\d]+(?: (?:del? |la )*[A-ZÁÉÍÓÚ][^\W\d]+){0,3}, (?:a )?"
_DATELINE = re.compile(rf"(?:(?i:date|fecha): *|{_PLACE})?(?P<day>(?=.*\b\d{{4}}\b)[\w ,./-]{{8,40}}?)\.?")


def dateline(opening: Iterable[str], language: Language) -> str | None:
    for line in filter(None, map(_DATELINE.fullmatch, opening)):
        from rumbo.language.dates import read_when

        with suppress(RumboError):
            reading = read_when(line["day"], now=datetime.now(UTC), language=language)
            if reading.end == reading.start + timedelta(days=1) and not reading.alternatives:
                return reading.start.date().isoformat()
    return None
