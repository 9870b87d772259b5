"""A document's title, date and status, as its cover, its header fields or its file's name give them."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import islice, pairwise, takewhile
from pathlib import PurePath
from typing import NamedTuple

from rumbo.errors import RumboError
from rumbo.messages import Language
from rumbo.sources.document import Block
from rumbo.sources.readers.inline import fold_space

_COVER_BLOCKS = 40
# Their metadata say when the file was saved or printed, which may be years after it was written.
_DATED_WHEN_SAVED = (
    ".docx",
    ".docm",
    ".doc",
    ".rtf",
    ".odt",
    ".pdf",
    ".pptx",
    ".pptm",
    ".odp",
    ".xlsx",
    ".xlsm",
    ".ods",
)

_DAY = (
    r"(?:\d{1,2}(?:st|nd|rd|th)?(?: de | day of |[ -])[^\W\d]{3,10}\.?(?: del? |,? |-)\d{4}"
    r"|[^\W\d]{3,9}\.? \d{1,2} ?, ?\d{4}"
    r"|\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})"
)
_ANY_DAY = re.compile(_DAY, re.IGNORECASE)
_YEAR = re.compile(r"(?<![\d.,])(?:19[5-9]|20[0-9])\d(?![\d]|[.,]\d)")
_ISO_DATE = re.compile(r"(?<!\d)([12]\d{3})[-/_.]?(\d\d)[-/_.]?(\d\d)")
_PLACE = r"[A-ZÁÉÍÓÚ][^\W\d]+(?: (?:del? |la )*[A-ZÁÉÍÓÚ][^\W\d]+){0,3}, (?:a )?"
_DATELINE = re.compile(rf"(?:(?i:date|fecha): *|{_PLACE})?(?P<day>(?=.*\b\d{{4}}\b)[\w ,./-]{{8,40}}?)\.?")
_SIGNED = re.compile(rf"(?:^|\. ){_PLACE}({_DAY})\.? ?[–—-]")
_REVISED_FIELD = re.compile(
    rf"(?:last (?:updated|modified|revised)|última (?:modificación|actualización|revisión)):? ({_DAY})\.?",
    re.IGNORECASE,
)
_DATE_FIELD = re.compile(
    rf":?(?:dated?|created|published|issued|(?:issue|publication) date|date of (?:issue|publication)"
    rf"|fecha(?: de (?:emisión|publicación))?|publicado):? ({_DAY})\.?",
    re.IGNORECASE,
)
_FIELD = re.compile(r":?([^\W\d][\w -]{1,24}): (.+)")
_NEXT_FIELD = re.compile(r" (?=(?:Title|Authors?|Sponsor|Status|Type|Topic|Created|Requires|[A-Z]\w+(?:-[A-Z]\w+)+): )")
_STATUSES = (
    r"(?:final |first |working )?draft|final|superseded|withdrawn|rejected|deferred|accepted|approved"
    r"|provisional|active"
    r"|proposed|obsolete|deprecated|expired|repealed|in force|(?:in|under) review|borrador|definitiv[oa]|aprobad[oa]"
    r"|derogad[oa]|sustituid[oa]|retirad[oa]|rechazad[oa]|obsolet[oa]|vigente|en revisión"
)
_STATUS = re.compile(rf"(?:{_STATUSES})\b.{{0,60}}", re.IGNORECASE)
_STAMP = re.compile(
    r"\W*(?:confidential\W+|confidencial\W+|(?:norma|disposición) )?((?:final |working )?draft|borrador"
    r"|superseded|withdrawn"
    r"|obsolete|derogad[oa]|final version|versión (?:final|definitiva))(?: (?:by|por) .{1,60}"
    r"|\s*[–—:,-] .{1,60}| v?[\d.]+)?\W*",
    re.IGNORECASE,
)
_IN_TITLE = re.compile(
    r"(?:[(\[]|[–—-] )(draft|borrador|superseded|withdrawn|final)[)\]]?$|^\[?(draft|borrador)[\]:]", re.I
)

# What programs write when the author gave no title, and the numbers that registers file a document under.
_NO_TITLE = re.compile(
    r"untitled.*|unknown(?: title)?|sin título.*|(word )?document\w* ?\d*"
    r"|powerpoint presentation|presentación de powerpoint"
    r"|microsoft (word|powerpoint) - .*|.*\.(docx?|dvi|tex|pdf|odt|indd|pptx?|xlsx?)|\(?anonymous\)?"
    r"|[\d\W_]{8,}|[\da-f-]{16,}|(disposici|publicaci)\S+ (n\S+ )?\d+ del? .*",
    re.IGNORECASE,
)
_NOT_A_NAME = re.compile(r"(?:table of )?contents|[ií]ndice(?: general)?|sumario|[\W\d_]*", re.IGNORECASE)
_SUBSECTION = re.compile(r"\d+\.\d+\.? ")
_WORD = re.compile(r"\b(?!(?:exhibit|form|annex|anexo|final|draft|rev)\b)[^\W\d_]{3,}", re.IGNORECASE)

_FORM = re.compile(r"\bFORM (\d{1,2}-[A-Z]{1,2}(?:/A)?|[SF]-\d)\b", re.IGNORECASE)
_PERIOD = re.compile(rf"((?:fiscal year|quarterly period|quarter) ended|date of report[^:]{{0,50}}):? ?({_DAY})", re.I)
_COMPANY = re.compile(
    r"[\w&.,'’ -]{2,60}\b(?:inc|corp|corporation|company|co|plc|ltd|limited|l\.?p|llc|n\.v|s\.a)\b ?\.?", re.I
)
_SIGNATURE = re.compile(r"requirements of .{0,60}exchange act.{0,200}\bsigned\b|caused this .{1,60} to be signed", re.I)
_ENACTMENT = re.compile(
    r"(?:\d{1,6} )?((?:Resolución|Orden|Real Decreto|Decreto|Ley|Acuerdo|Corrección de errores)\b.{0,200}?"
    r"(?:por (?:el|la) que|, de \d\d? de \w+,).*)"
)
_AGREEMENT = re.compile(r"(?:\b[IVXL]+ )?convenio (?:colectivo|general|estatal|marco)\b.*", re.IGNORECASE)
_NUMBERED_LAW = re.compile(r"\d+/(\d{4}), de (\d\d? de \w+)")


class Metadata(NamedTuple):
    title: str = ""
    date: str | None = None
    status: str = ""


def is_title(text: str) -> bool:
    """Whether a file's metadata name it as a person would."""
    return not _NO_TITLE.fullmatch(text)


def iso_date(text: str) -> str | None:
    with suppress(ValueError):
        return date(*map(int, found.groups())).isoformat() if (found := _ISO_DATE.search(text)) else None
    return None


def metadata_of(blocks: Sequence[Block], name: str, declared: Metadata, language: Language) -> Metadata:
    """`declared` is what the file's metadata say."""
    path = PurePath(name)
    is_saved = path.suffix.lower() in _DATED_WHEN_SAVED
    opening = [block for block in _opening(blocks) if block.kind != "menu" and _is_outside_a_table(block)]
    lines = [] if blocks[0].place.unit in ("row", "record") else _lines(opening)
    fields = {found[1].lower(): found[2] for found in map(_FIELD.fullmatch, reversed(lines)) if found}
    official = _filing(blocks, language) or (is_saved and _enactment(blocks, lines, language)) or Metadata()
    title = (
        official.title or _title(blocks, declared.title, fields, is_saved) or fold_space(path.stem.replace("_", " "))
    )
    dated = (
        official.date
        or (None if is_saved else declared.date)
        or _first_day((found[1] for found in map(_REVISED_FIELD.fullmatch, lines) if found), language)
        or _first_day((found["day"] for block in blocks[:4] if (found := _DATELINE.fullmatch(block.text))), language)
        or _first_day((found[1] for found in map(_DATE_FIELD.fullmatch, lines) if found), language)
        or _named_date(path.stem)
        or (declared.date if declared.date and _is_credible(declared.date, f"{path.stem} {title}", blocks) else None)
    )
    return Metadata(title, dated, declared.status or _status(title, lines, fields))


def _opening(blocks: Sequence[Block]) -> Sequence[Block]:
    """What comes before the second paragraph of prose. A date or a status further on is that of something else."""
    cover = blocks[:_COVER_BLOCKS]
    prose = [at for at, block in enumerate(cover) if len(block.text) > 100 and block.text[-1] == "."]
    return cover[: max(prose[1], 12)] if prose[1:] else cover


def _is_outside_a_table(block: Block) -> bool:
    """A form of two columns with no headings counts as text: it may hold the header fields."""
    return not block.fields[2:] and all(name.isdecimal() for name, _ in block.fields)


def _lines(blocks: Iterable[Block]) -> list[str]:
    """Header fields that were run together are parted again."""
    lines = [line.replace("\xa0", " ") for block in blocks for line in block.text[:1500].split("\n")[:20]]
    return [part for line in lines for part in (_NEXT_FIELD.split(line) if _FIELD.match(line) else [line])]


def _title(blocks: Sequence[Block], declared: str, fields: dict[str, str], is_saved: bool) -> str:
    heading = next((each for block in blocks[:3] for each in block.headings[:1] if not _NOT_A_NAME.fullmatch(each)), "")
    if blocks[0].place.unit == "page" and (_SUBSECTION.match(heading) or _opens_with_prose(blocks)):
        heading = ""
    is_code = is_saved and len(_WORD.findall(declared)) < 2 and any(map(str.isdigit, declared))
    if declared and not (is_code and len(_WORD.findall(heading)) > 1):
        return declared
    named = fields.get("title") or fields.get("título")
    if named and len(fields) > 2 and blocks[0].kind != "heading":
        # A numbered series, as in "PEP: 8" or "RFC: 2119".
        series = next((f"{key.upper()} {n}: " for key, n in fields.items() if len(key) < 5 and n.isdecimal()), "")
        return series + named
    return heading


def _opens_with_prose(blocks: Sequence[Block]) -> bool:
    """Pages taken from the middle of something have headings, but no title."""
    above = takewhile(lambda block: block.kind != "heading", blocks[:3])
    return any(block.text.endswith(".") and block.text.count(" ") > 10 for block in above)


def _status(title: str, lines: Sequence[str], fields: dict[str, str]) -> str:
    stated = fields.get("status") or fields.get("estado") or ""
    if _STATUS.fullmatch(stated):
        successor = fields.get("superseded-by") if stated.lower() == "superseded" else None
        return f"{stated} by {successor}" if successor else stated.rstrip(".")
    if stamp := next(filter(None, map(_STAMP.fullmatch, lines[:6])), None):
        return stamp[1].capitalize()
    return (found[1] or found[2]).capitalize() if (found := _IN_TITLE.search(title)) else ""


def _filing(blocks: Sequence[Block], language: Language) -> Metadata | None:
    """A report to the US securities regulator: its company, form and period, and the day that it was signed."""
    if not any("exchange commission" in block.text[:200].lower() for block in blocks[:6]):
        return None
    lines = [block.text.replace("\xa0", " ") for block in blocks[:_COVER_BLOCKS]]
    form, period, company = _FORM.search(" ".join(lines[:10])), _PERIOD.search(" ".join(lines)), _registrant(lines)
    if not form or not company:
        return None
    title = f"{company}, Form {form[1].upper()}"
    if not period:
        return Metadata(title)
    day = _first_day([period[2]], language)
    if period[1].lower().startswith("date"):
        return Metadata(f"{title}, {period[2].title()}", day)
    start = next((at for at, block in enumerate(blocks) if _SIGNATURE.search(block.text)), len(blocks))
    signed = _first_day(_ANY_DAY.findall(" ".join(block.text for block in blocks[start : start + 12])), language)
    return Metadata(
        f"{title}, {period[1].lower()} {period[2].title()}", signed if signed and day and signed > day else day
    )


def _registrant(lines: Sequence[str]) -> str:
    parts = [part.strip(" _") for line in lines for part in re.split(r"[:;] |(?=\(Exact name)", line, flags=re.I)]
    parts = [part for part in parts if any(map(str.isalpha, part))]
    above = [before for before, part in pairwise(parts) if part.lower().startswith("(exact name")]
    names = [re.sub(r"(?i).*file n\w+\.?:? [\d-]+\.? ?", "", each) for each in above]
    name = next((each for each in (*names, *filter(_COMPANY.fullmatch, parts)) if 0 < len(each) < 80), "")
    return name.replace(" .", ".")


def _enactment(blocks: Sequence[Block], lines: Sequence[str], language: Language) -> Metadata | None:
    """A Spanish law, or a gazette's notice, which is known by the agreement that it publishes if it does."""
    found = next(filter(None, map(_ENACTMENT.fullmatch, lines[:6])), None)
    if not found or not (found[0][0].isdigit() or found[0] == lines[0]):
        return None
    text = found[1].rstrip(".")
    agreements = [
        each
        for start in re.finditer(r"(?:\b[IVXL]+ )?[Cc]onvenio ", text)
        if (each := _AGREEMENT.match(text, start.start()))
    ]
    title = agreements[0][0] if agreements else text
    days = [
        *(each[1] for block in blocks if block.place.number <= 12 and (each := _REVISED_FIELD.search(block.text))),
        *(f"{law[2]} de {law[1]}" for law in [_NUMBERED_LAW.search(text[:60])] if law),
        *_ANY_DAY.findall(text[:50]),
        *(each[1] for each in map(_SIGNED.search, lines) if each),
    ]
    return Metadata(title[0].upper() + title[1:], _first_day(days, language))


def _first_day(phrases: Iterable[str], language: Language) -> str | None:
    for phrase in islice(phrases, 8):
        from rumbo.language.dates import read_when

        with suppress(RumboError):
            plain = re.sub(r"(?<=\d)-(?=[^\W\d])|(?<=[^\W\d])-(?=\d)| day of ", " ", phrase)
            reading = read_when(plain, now=datetime.now(UTC), language=language)
            if reading.end == reading.start + timedelta(days=1) and not reading.alternatives:
                return reading.start.date().isoformat()
    return None


def _named_date(stem: str) -> str | None:
    found = re.search(r"(?<!\d)(?:19|20)\d\d([-_.]?)\d\d\1\d\d(?!\d)", stem)
    return iso_date(found[0]) if found else None


def _is_credible(saved: str, names: str, blocks: Sequence[Block]) -> bool:
    """A file that was saved after the last year that it opens with, or long before, was not written then."""
    years = _YEAR.findall(" ".join([names, *(block.text[:1500] for block in blocks[:_COVER_BLOCKS])]))
    return not years or saved[:4] in years or str(int(saved[:4]) + 1) == max(years)
