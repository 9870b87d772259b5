"""Units and currencies under their Spanish and English names."""

from typing import NamedTuple

from rumbo.language.tokenizer import Tokens


class Unit(NamedTuple):
    """Units that share a `measure` convert by their `size`. Each currency is a measure of its own."""

    measure: str
    size: float = 1

    @property
    def is_money(self) -> bool:
        return self.measure.isupper()

    def may_be(self, other: "Unit") -> bool:
        """Are they one measure? A bare $ may be any dollar or peso, and a pound may be money or weight."""
        pair = {self.measure, other.measure}
        return len(pair) == 1 or any(len(pair & kinds) == 2 and vague in pair for vague, kinds in _VAGUE.items())


_VAGUE = {
    "DOLLAR": {"DOLLAR", "USD", "CAD", "AUD"},
    "PESO": {"PESO", "MXN", "ARS", "COP", "CLP"},
    "SIGN": {"SIGN", "DOLLAR", "USD", "CAD", "AUD", "PESO", "MXN", "ARS", "COP", "CLP"},
    "degrees": {"degrees", "celsius", "fahrenheit"},
}
# A star is an optional plural.
_TABLE = """
percent 1: %, percent, per cent, pct, por ciento, por cien
points 1: percentage point*, punto* porcentual*, pp, point*, punto*
points 0.1: decima*
points 0.01: basis point*, punto* basico*, bps
times 1: time*, veces, vez, fold, x, ×
EUR 1: €, eur, euro*
SIGN 1: $
DOLLAR 1: dollar*, dolar*
USD 1: usd, us $, us dollar*, dolar* estadounidense*
CAD 1: cad, canadian dollar*, dolar* canadiense*
AUD 1: aud, australian dollar*, dolar* australiano*
PESO 1: peso*
MXN 1: mxn, mexican peso*, peso* mexicano*
ARS 1: ars, argentine peso*, peso* argentino*
COP 1: cop, colombian peso*, peso* colombiano*
CLP 1: clp, chilean peso*, peso* chileno*
GBP 1: £, gbp, pound* sterling, libra* esterlina*
JPY 1: ¥, jpy, yen*
CNY 1: cny, rmb, yuan*, renminbi
CHF 1: chf, franc*, franco*, swiss franc*
INR 1: ₹, inr, rupee*, rupia*
BRL 1: r $, brl, reais
RUB 1: ₽, ruble*, rouble*, rublo*
PEN 1: soles
length 0.000000001: nm, nanometre*, nanometer*, nanometro*
length 0.001: mm, millimetre*, millimeter*, milimetro*
length 0.01: cm, centimetre*, centimeter*, centimetro*
length 1: m, metre*, meter*, metro*
length 1000: km, kms, kilometre*, kilometer*, kilometro*
length 0.0254: inch*, pulgada*
length 0.3048: ft, foot, feet, pie*
length 0.9144: yd, yard*, yarda*
length 1609.344: mi, mile*, milla*
area 1: m2, sq m, square metre*, square meter*, metro* cuadrado*
area 1000000: km2, sq km, square km, square kilometre*, square kilometer*, kilometro* cuadrado*, km cuadrados
area 10000: ha, hectare*, hectarea*
area 4046.856: acre*
area 0.092903: sq ft, square foot, square feet, pie* cuadrado*
area 2589988: mi2, sq mi, square mile*, milla* cuadrada*
volume 0.001: ml, millilitre*, milliliter*, mililitro*
volume 1: l, litre*, liter*, litro*
volume 1000: m3, cubic metre*, cubic meter*, metro* cubico*
volume 1000000000: hm3, hectometro* cubico*
volume 3.78541: gallon*, galon*
volume 158.987: barrel*, barril*
mass 0.000001: mg, milligram*, miligramo*
mass 0.001: g, gram*, gramo*
mass 1: kg, kilo*, kilogram*, kilogramo*
mass 1000: t, ton*, tonne*, metric ton*, tonelada*
mass 1000000000: mt, megaton*, megatonne*, megatonelada*
mass 1000000000000: gt, gigaton*, gigatonne*, gigatonelada*
mass 0.0283495: oz, ounce*, onza*
mass 0.453592: lb, lbs, pound*, libra*
time 0.001: ms, millisecond*, milisegundo*
time 1: sec, second*, segundo*
time 60: min, minute*, minuto*
time 3600: h, hr*, hour*, hora*
time 86400: day*, dia*
time 604800: week*, semana*
time 2629800: month*, mes*
time 31557600: year*, ano*
time 157788000: lustro*
time 315576000: decade*, decada*
time 3155760000: century, centuries, siglo*
speed 1: km / h, kph, kilometre* per hour, kilometer* per hour, kilometro* por hora
speed 1.609344: mph, mile* per hour, milla* por hora
speed 3.6: m / s
power 1: w, watt*, vatio*
power 1000: kw, kilowatt*, kilovatio*
power 1000000: mw, megawatt*, megavatio*
power 1000000000: gw, gigawatt*, gigavatio*
energy 1: kwh, kilowatt hour*, kilowatt - hour*, kilovatio* hora
energy 1000: mwh, megawatt hour*, megawatt - hour*, megavatio* hora
energy 1000000: gwh, gigawatt hour*, gigawatt - hour*, gigavatio* hora
energy 1000000000: twh, terawatt hour*, terawatt - hour*, teravatio* hora
frequency 1: hz, hertz, hercio*
frequency 1000: khz
frequency 1000000: mhz
frequency 1000000000: ghz
data 1: byte*
data 1000: kb, kilobyte*
data 1000000: mb, megabyte*
data 1000000000: gb, gigabyte*
data 1000000000000: tb, terabyte*
bandwidth 1: kbps, kbit / s, kbit, kilobit*
bandwidth 1000: mbps, mbit / s, mbit, megabit*
bandwidth 1000000: gbps, gbit / s, gbit, gigabit*
degrees 1: °, degree*, grado*
celsius 1: ° c, oc, celsius, degree* celsius, grado* celsius, grado* centigrado*
fahrenheit 1: ° f, fahrenheit, degree* fahrenheit, grado* fahrenheit
"""


def _spellings() -> dict[str, Unit]:
    units = {}
    for row in _TABLE.strip().splitlines():
        head, names = row.split(": ")
        measure, size = head.split()
        for name in names.split(", "):
            singular = name.replace("*", "")
            spanish = " ".join(word.replace("*", "s" if word[-2:-1] in "aeiou" else "es") for word in name.split())
            for spelling in (singular, name.replace("*", "s"), spanish):
                units[spelling] = Unit(measure, float(size))
    return units


_UNITS = _spellings()
_OPENINGS = {spelling.split()[0] for spelling in _UNITS}
PERCENT, POINTS, TIMES, HOURS, METRES, POUNDS, STERLING = (
    _UNITS[name] for name in ("%", "pp", "x", "hour", "m", "lb", "£")
)


def unit_after(tokens: Tokens, start: int) -> tuple[Unit, int] | None:
    """The unit that follows a number, and the token after it."""
    joint = tokens.word(start)
    start += joint in ("-", "de", "of")
    if tokens.word(start) not in _OPENINGS:
        return None
    for end in range(min(start + 3, len(tokens)), start, -1):
        phrase = tokens.phrase(start, end)
        if phrase in _UNITS and not _is_another_word(tokens, start, phrase):
            return _UNITS[phrase], end
    return None


def currency_before(tokens: Tokens, end: int) -> tuple[Unit, int] | None:
    """The currency sign or code that ends where a number begins, and its first token."""
    for start in (end - 2, end - 1):
        unit = _UNITS.get(tokens.phrase(start, end)) if start >= 0 else None
        if unit and unit.is_money and not tokens[end - 1].text.istitle() and not tokens[end - 1].text.islower():
            return unit, start
    return None


def is_currency(word: str) -> bool:
    return word in _UNITS and _UNITS[word].is_money


def _is_another_word(tokens: Tokens, start: int, phrase: str) -> bool:
    if phrase in ("ha", "mi"):
        # «En 2020 ha crecido», but «300 ha de bosque».
        return tokens.word(start + 1).endswith(("do", "to", "cho")) or tokens.word(start - 1)[:2] in (
            "19",
            "20",
        )
    return len(phrase) == 1 and phrase not in "lw" and tokens[start].text.isupper()
