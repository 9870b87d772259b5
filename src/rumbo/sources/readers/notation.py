"""Numbers as a document shows them: list numbers, formatted spreadsheet values, and equations on one line."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from rumbo.files.archive import Element, attribute, local_name
from rumbo.sources.readers.inline import RAISED, fold_space

_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
_LARGEST = 3999

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥%])')
_DIGITS = re.compile(r"[0#?][0#?,]*(?:\.([0#?]*))?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)

_SIMPLE = re.compile(r"[\w.,]*|\([^()]*\)")
_WHOLE_NUMBER = re.compile(r"[-−+]?\d+")


def numeral(number: int, style: str) -> str:
    """`style` is as Word or Docutils names it, such as "lowerLetter" or "upperroman". Any other is in digits."""
    style = style.lower()
    if style == "decimalzero":
        return f"{number:02}"
    if not 0 < number <= _LARGEST or not style.endswith(("roman", "letter", "alpha")):
        return str(number)
    text = _roman(number) if style.endswith("roman") else chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    return text.upper() if style.startswith("upper") else text


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        text += letters * count
    return text


class _Pattern(NamedTuple):
    prefix: str = ""
    suffix: str = ""
    is_percentage: bool = False
    decimals: int | None = None
    padding: int = 0


def format_value(value: object, pattern: str) -> str:
    """`pattern` is the cell's number format."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return format_number(value, pattern)
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case datetime() | time():
            return value.isoformat(timespec="seconds" if value.second else "minutes").replace("T", " ")
        case date():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return fold_space(str(value))


def format_number(value: float, pattern: str) -> str:
    """Without thousands separators, which depend on where the file is opened."""
    shape = _parsed(pattern)
    # Spreadsheets keep fifteen digits.
    number = Decimal(f"{value:.15g}").scaleb(2 if shape.is_percentage else 0).normalize()
    if shape.decimals is not None and -number.as_tuple().exponent > max(shape.decimals, 4):  # type: ignore[operator]
        number = number.quantize(Decimal(1).scaleb(-max(shape.decimals, 2)), context=_ROUNDING).normalize() or number
    return f"{'-' if number < 0 else ''}{shape.prefix}{f'{abs(number):f}'.zfill(shape.padding)}{shape.suffix}"


@lru_cache(maxsize=1000)
def _parsed(pattern: str) -> _Pattern:
    positive = pattern.partition(";")[0]
    bare = _LITERAL.sub(lambda literal: " " * len(literal[0]), positive)
    digits = _DIGITS.search(bare)
    # A format that scales the number ("1.2 M") would mislabel the full figure.
    if not digits or "E" in bare.upper() or digits[0].endswith(",") or bare[digits.end() :].strip():
        return _Pattern()
    prefix, suffix = _shown(positive[: digits.start()]).lstrip(), _shown(positive[digits.end() :]).rstrip()
    is_percentage = any(literal[4] == "%" for literal in _LITERAL.finditer(positive))
    padding = len(digits[0]) if not digits[0].strip("0") else 0
    return _Pattern(prefix, suffix, is_percentage, len(digits[1] or ""), padding)


def _shown(literals: str) -> str:
    return _LITERAL.sub(lambda literal: "".join(filter(None, literal.groups())), literals)


def fraction(above: str, below: str) -> str:
    """The spaces keep it apart from a whole number beside it."""
    return f" {_grouped(above)}/{_grouped(below)} "


def power(base: str, exponent: str) -> str:
    exponent = exponent.strip()
    if _WHOLE_NUMBER.fullmatch(exponent):
        return base.rstrip() + exponent.translate(RAISED)
    return f"{base.rstrip()}^{_grouped(exponent)} " if exponent else base


def subscript(base: str, index: str) -> str:
    return f"{base.rstrip()}_{_grouped(index)} " if index.strip() else base


def root(of: str, degree: str = "") -> str:
    return f" {power('', degree)}√({of.strip()})"


def mathml(tag: str, parts: list[str]) -> str:
    """An element of MathML, given what its children read as."""
    match tag, parts:
        case "mfrac", [above, below]:
            return fraction(above, below)
        case "msup", [base, exponent]:
            return power(base, exponent)
        case "msub" | "msubsup", [base, index, *exponent]:
            return power(subscript(base, index), "".join(exponent))
        case "mroot", [base, degree]:
            return root(base, degree)
        case "msqrt", _:
            return root("".join(parts))
    return (" " if tag in ("mtable", "mtr") else "").join(parts)


def mathml_equation(element: Element) -> str:
    parts = [mathml_equation(child) for child in element if not local_name(child).startswith("annotation")]
    return mathml(local_name(element), parts) if parts else (element.text or "").strip()


def word_equation(element: Element) -> str:
    """Of Office Math, less what is deleted or struck out."""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name in ("del", "moveFrom") or (name == "r" and _is_struck(element)):
        return ""
    parts = [(local_name(child), word_equation(child)) for child in element if not local_name(child).endswith("Pr")]
    texts, part = [text for _, text in parts], dict(parts)
    base, low, high = part.get("e", ""), part.get("sub", ""), part.get("sup", "")
    match name:
        case "f":
            return fraction(part.get("num", ""), part.get("den", ""))
        case "sSup" | "sSub" | "sSubSup" | "limLow" | "limUpp":
            return power(subscript(base, low or part.get("lim", "")), high)
        case "sPre" | "nary":
            sign = _setting(element, "chr", "∫") if name == "nary" else ""
            return f"{power(subscript(sign, low), high)} {base}"
        case "rad":
            return root(base, part.get("deg", ""))
        case "d":
            inner = _setting(element, "sepChr", "|").join(text.strip() for text in texts)
            return _setting(element, "begChr", "(") + inner + _setting(element, "endChr", ")")
        case _:
            return {"m": "; ", "eqArr": "; ", "mr": ", ", "func": " "}.get(name, "").join(texts)


def _is_struck(run: Element) -> bool:
    return any(attribute(each, "val") not in ("0", "false", "off") for each in run.iter("{*}strike", "{*}dstrike"))


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"*/{{*}}{name}")
    return default if found is None else attribute(found, "val")


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text := text.strip()) else f"({text})"
