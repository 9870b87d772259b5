"""Numbers as they are written: in digits, in words, or in both, in Spanish and in English."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from rumbo.language.tokenizer import Tokens
from rumbo.messages import Language


def _counting(words: str, start: int = 1, step: int = 1) -> dict[str, int]:
    return {
        spelling: start + step * place for place, entry in enumerate(words.split()) for spelling in entry.split("/")
    }


def _inflected(stems: dict[str, int], *endings: str) -> dict[str, int]:
    return {stem + ending: value for stem, value in stems.items() for ending in endings}


_CARDINALS = (
    _counting(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen""",
        0,
    )
    | _counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
    | _counting(
        """cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince
        dieciseis diecisiete dieciocho diecinueve veinte veintiun/veintiuno/veintiuna veintidos veintitres
        veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve""",
        0,
    )
    | _counting("treinta cuarenta cincuenta sesenta setenta ochenta noventa cien/ciento", 30, 10)
    | _inflected(
        _counting("doscient trescient cuatrocient quinient seiscient setecient ochocient novecient", 200, 100),
        "os",
        "as",
    )
)
_ORDINALS = (
    _counting(
        """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
        fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
    )
    | _counting("thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth hundredth", 30, 10)
    | _inflected(
        _counting(
            """primer segund tercer cuart quint sext septim octav noven decim undecim/decimoprimer
            duodecim/decimosegund decimotercer decimocuart decimoquint decimosext decimoseptim decimoctav
            decimonoven vigesim"""
        ),
        "o",
        "a",
    )
    | {"primer": 1, "primeros": 1, "primeras": 1, "tercer": 3, "trigesimo": 30, "trigesima": 30}
)
_DENOMINATORS = (
    _inflected(_counting("third quarter/fourth fifth sixth seventh eighth ninth tenth", 3), "", "s")
    | _inflected(_counting("tercer cuart quint sext septim octav noven decim", 3), "o", "os", "a", "as")
    | {"tercio": 3, "tercios": 3, "half": 2}
)
_GROUPS = {"hundred": 100, "dozen": 12, "docena": 12, "docenas": 12, "decena": 10, "centenar": 100}
_GROUPS |= {"veintena": 20, "treintena": 30, "millar": 1000}
SCALES = {
    **dict.fromkeys(("thousand", "mil"), 1e3),
    **dict.fromkeys(("million", "millon", "millones", "mln", "mn", "mill"), 1e6),
    **dict.fromkeys(("billion", "millardo", "millardos", "bn"), 1e9),
    **dict.fromkeys(("trillion", "billon", "billones", "tn"), 1e12),
    **dict.fromkeys(("trillon", "trillones"), 1e18),
}
_SCALE_LETTERS = {"k": 1e3, "K": 1e3, "M": 1e6, "MM": 1e6, "B": 1e9}
_ORDINAL_ENDINGS = {"st", "nd", "rd", "th", "o", "a", "er", "ro", "do", "to", "ra", "da"}
_FRACTION_SIGNS = {"½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3, "¼": 1 / 4, "¾": 3 / 4}
_AFTER_AN_AMOUNT = ("€", "$", "£", "eur", "usd", "gbp", "chf", "euros", "dolares", "pesos")
_DIGITS = re.compile(r"\d[\d.,\s]{0,40}")
_ROMAN = re.compile("X{0,3}(?:IX|IV|V?I{0,3})")


@dataclass(frozen=True, slots=True)
class Numeral:
    """A number that ends before token `end`. `values` has more than one reading where «1,500» may."""

    end: int
    values: tuple[float, ...]
    step: float = 1
    """What its last written digit is worth."""
    form: Literal["cardinal", "ordinal", "fraction"] = "cardinal"
    spelled: bool = False
    scale: float = 1

    def scaled(self, factor: float, end: int) -> "Numeral":
        values = tuple(value * factor for value in self.values)
        return replace(self, end=end, values=values, step=self.step * factor, scale=self.scale * factor)


def read_numeral(tokens: Tokens, start: int, language: Language) -> Numeral | None:
    """The number that begins at this token, if one does."""
    word = tokens.word(start)
    if word[:1].isdecimal():
        numeral = _in_digits(tokens, start, language)
    elif word in ("half", "halved", "medio", "media", "mitad"):
        return _half(tokens, start)
    elif tokens[start].text in _FRACTION_SIGNS:
        return Numeral(start + 1, (_FRACTION_SIGNS[tokens[start].text],), form="fraction")
    else:
        numeral = _in_words(tokens, start, language)
    if numeral is None or numeral.form != "cardinal":
        return numeral
    if tokens.word(numeral.end) == "(" and numeral.end + 2 < len(tokens):
        # "Thirty (30) days" has one number.
        read = _in_digits if numeral.spelled else _in_words
        again = read(tokens, numeral.end + 1, language)
        if again and again.values[0] == numeral.values[0] and tokens.word(again.end) == ")":
            numeral = replace(numeral, end=again.end + 1, spelled=False)
    return _fraction(tokens, numeral, language) or _with_scale(tokens, _and_a_half(tokens, numeral), language)


def read_roman(text: str) -> int | None:
    if not text or not _ROMAN.fullmatch(text):
        return None
    total = 10 * text.count("X") + 5 * text.count("V") + text.count("I")
    return total - 2 * text.endswith(("IX", "IV"))


def _in_digits(tokens: Tokens, start: int, language: Language) -> Numeral | None:
    text = tokens.word(start)
    readings = digit_readings(text)
    if not readings:
        return None
    if len(readings) > 1:
        readings = _likely(*readings, tokens=tokens, start=start, language=language)
    values = tuple(map(float, readings))
    ending = start + 1 + (tokens.word(start + 1) == "." and tokens.is_joined(start + 1))
    if tokens.is_joined(ending) and tokens.word(ending) in _ORDINAL_ENDINGS and tokens[ending].text.islower():
        return Numeral(ending + 1, values, form="ordinal")
    return Numeral(start + 1, values, 10.0 ** -len(readings[0].partition(".")[2]))


def decimal_marks(text: str) -> list[str]:
    """The decimal mark that each number shows, of those that can be read in only one way: 12,5 or 1,200,000."""
    numbers = ((each, digit_readings(each)) for each in re.findall(r"\d+(?:[.,]\d+)+", text))
    return [decimal_mark_of(digits, readings[0]) for digits, readings in numbers if len(readings) == 1]


def decimal_mark_of(digits: str, reading: str) -> str:
    """The mark that this reading of the digits takes for decimals. Nothing if they have no point or comma."""
    last = "".join(re.findall("[.,]", digits)[-1:])
    return last if "." in reading or not last else ".,".replace(last, "")


def digit_readings(text: str) -> list[str]:
    """The digits without their grouping, and with a point for decimals. "1,500" has two readings, and 1.2.3 none."""
    if not _DIGITS.fullmatch(text):
        return []
    digits = "".join(text.split())
    *groups, last = re.split("[.,]", digits)
    marks = re.findall("[.,]", digits)
    whole, decimal = "".join(groups) + last, "".join(groups) + "." + last
    if not marks:
        return [whole]
    if len(marks) > 1:
        if len(groups[-1]) != 3:
            return []
        return [whole] if marks[0] == marks[-1] else [decimal]
    if len(last) != 3 or len(groups[0]) > 3 or int(groups[0]) == 0:
        return [decimal]
    return [whole, decimal]


def _likely(whole: str, decimal: str, *, tokens: Tokens, start: int, language: Language) -> list[str]:
    """What "1.500" or "1,500" may be, likeliest first: by the text's other numbers, its unit and its language."""
    mark = "." if "." in tokens.word(start) else ","
    following = tokens.word(start + 1)
    may_be_decimal = (mark == ",") == (language == "es")
    if tokens.decimal_mark:
        shown, other = (decimal, whole) if mark == tokens.decimal_mark else (whole, decimal)
        return [shown] if (tokens.decimal_mark == ",") == (language == "es") else [shown, other]
    if following == "%":
        return [decimal, whole]
    if not may_be_decimal:
        return [whole]
    # Mexico and its neighbours group thousands with commas. Money written as in Europe has thousandths only in a rate.
    is_european = following in _AFTER_AN_AMOUNT or tokens.word(start - 1) in ("€", "eur")
    is_rate = following in SCALES or not {following, tokens.word(start + 2)}.isdisjoint(("/", "per"))
    return [whole, decimal] if language == "es" or (is_european and not is_rate) else [decimal]


def _cardinal(word: str, language: Language) -> int | None:
    return None if word == "once" and language == "en" else _CARDINALS.get(word)


def _in_words(tokens: Tokens, start: int, language: Language) -> Numeral | None:
    word = tokens.word(start)
    if word in _ORDINALS:
        tens, units = _ORDINALS[word], _ORDINALS.get(tokens.word(start + 1), 10)
        compound = language == "es" and tens % 10 == 0 and units < 10
        return Numeral(start + 1 + compound, (tens + units * compound,), form="ordinal", spelled=True)
    if word in ("mil", "hundred", "dozen"):
        return _hundreds(tokens, start, 1, language)
    following = tokens.word(start + 1)
    if word == "a" and language == "en" and (following in _DENOMINATORS or following in SCALES | _GROUPS):
        return _hundreds(tokens, start + 1, 1, language)
    value = _cardinal(word, language)
    return None if value is None else _hundreds(tokens, start + 1, value, language)


def _hundreds(tokens: Tokens, end: int, value: int, language: Language) -> Numeral:
    """Reads on from a number's first word, as far as the words make one number below a thousand."""
    while True:
        word = tokens.word(end)
        if word in _GROUPS and value < 100:
            value, end = value * _GROUPS[word], end + 1
            continue
        room = 100 if value % 100 == 0 else 10 if value % 10 == 0 and value % 100 >= 20 else 0
        joint = word in (("and",) if room == 100 else ("-", "y"))
        following = tokens.word(end + joint)
        if language == "en" and value and _ORDINALS.get(following, 100) < room and word == "-":
            return Numeral(end + 2, (value + _ORDINALS[following],), form="ordinal", spelled=True)
        more = _cardinal(following, language)
        if not value or not more or more >= room:
            break
        value, end = value + more, end + joint + 1
    decimal = _cardinal(tokens.word(end + 1), language) if word in ("point", "coma") else None
    if decimal is not None:
        return Numeral(end + 2, (float(f"{value}.{decimal}"),), 10.0 ** -len(str(decimal)), spelled=True)
    return Numeral(end, (value,), spelled=True)


def _half(tokens: Tokens, start: int) -> Numeral | None:
    scale = start + 1 + (tokens.word(start + 1) == "a")
    if tokens.word(scale) in SCALES:
        return Numeral(scale, (0.5,), 0.1, spelled=True).scaled(SCALES[tokens.word(scale)], scale + 1)
    is_period = tokens.word(start - 1) in _ORDINALS or tokens.word(start + 1) in ("-", "an", "a")
    if tokens.word(start) == "halved" or (tokens.word(start) in ("half", "mitad") and not is_period):
        return Numeral(start + 1, (0.5,), form="fraction", spelled=True)
    return None


def _and_a_half(tokens: Tokens, numeral: Numeral) -> Numeral:
    for phrase in ("and a half", "y medio", "y media"):
        end = numeral.end + phrase.count(" ") + 1
        if tokens.phrase(numeral.end, end) == phrase:
            return replace(numeral, end=end, values=(numeral.values[0] + numeral.scale / 2,), step=numeral.step / 10)
    return numeral


def _fraction(tokens: Tokens, numeral: Numeral, language: Language) -> Numeral | None:
    """As in "Two thirds", «una quinta parte», "one in five", 3/4."""
    value, end = numeral.values[0], numeral.end
    name = end + (tokens.word(end) == "-")
    word, following = tokens.word(name), tokens.word(name + 1)
    if numeral.spelled and value < _DENOMINATORS.get(word, 0) and (value > 1) == word.endswith("s"):
        is_part = following in ("parte", "partes")
        is_plain = value > 1 or name > end or word in ("tercio", "quarter", "half") or not following.isalpha()
        if is_part or is_plain or following in ("of", "de", "del", "to", "in"):
            return Numeral(name + 1 + is_part, (value / _DENOMINATORS[word],), form="fraction", spelled=True)
    for joint in ("de cada", "in every", "out of every", "out of", "in", "/"):
        start = end + joint.count(" ") + 1
        if start >= len(tokens) or tokens.phrase(end, start) != joint:
            continue
        whole = _in_words(tokens, start, language)
        if joint not in ("in", "out of") and tokens.word(start).isdecimal():
            whole = _in_digits(tokens, start, language)
        if whole and whole.form == "cardinal" and value < whole.values[0] <= (10 if joint == "/" else 100):
            return Numeral(whole.end, (value / whole.values[0],), form="fraction", spelled=numeral.spelled)
    return None


def _with_scale(tokens: Tokens, numeral: Numeral, language: Language) -> Numeral:
    """As in "3.2M", «mil millones», "two million three hundred thousand"."""
    end = numeral.end
    if end < len(tokens) and tokens[end].text in _SCALE_LETTERS:
        is_euros = tokens[end].text in ("M", "MM") and not tokens.word(end + 1).startswith(".")
        if tokens.is_joined(end) or is_euros:
            return numeral.scaled(_SCALE_LETTERS[tokens[end].text], end + 1)
    if tokens.phrase(end, end + 2) == "miles de":
        larger = SCALES.get(tokens.word(end + 2))
        return numeral.scaled(1e3 * larger, end + 3) if larger else numeral.scaled(1e3, end + 1)
    end += tokens.word(end) == "-"
    if (scale := SCALES.get(tokens.word(end))) is None:
        return numeral
    numeral = _and_a_half(tokens, numeral.scaled(scale, end + 1))
    start = numeral.end + (tokens.word(numeral.end) == "and")
    rest = _in_words(tokens, start, language) if numeral.spelled and _cardinal(tokens.word(start), language) else None
    if rest and rest.form == "cardinal":
        if SCALES.get(tokens.word(rest.end), scale) < scale:
            rest = _with_scale(tokens, rest, language)
        if start == numeral.end or (scale == 1e3 and tokens.word(rest.end) not in SCALES):
            numeral = replace(numeral, end=rest.end, values=(numeral.values[0] + rest.values[0],), step=rest.step)
    larger = SCALES.get(tokens.word(numeral.end), 0)
    return numeral.scaled(larger, numeral.end + 1) if larger > scale else numeral
