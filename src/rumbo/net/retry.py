"""How long a server asks to be left alone."""

from email.utils import mktime_tz, parsedate_tz
from re import fullmatch
from time import time


def seconds_asked(retry_after: str | None) -> float | None:
    """The value of a Retry-After header is a number of seconds or a date."""
    value = (retry_after or "").strip()
    if fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    moment = parsedate_tz(value)
    return max(0.0, mktime_tz(moment) - time()) if moment and moment[0] < 10_000 else None
