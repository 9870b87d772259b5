"""Finding the unit or scale that a table states for all its figures: "(in thousands)", "Miles de euros", "£m"."""

import re

_CURRENCY = r"(?:(?:US|[ACS]|HK|NZ)?[$€£¥]|USD|EUR|GBP|CHF|JPY|RMB|MXN|CAD|AUD|SEK|NOK|DKK|INR)"
_MONEY = r"(?:(?:U\.?S\.? )?dollars|euros?|pounds|d[oó]lares|pesos|libras)"
_SCALE = r"(?:thousands?|millions?|billions?|crores?|lakhs?|miles de (?:millones|\w+)|en miles|mill(?:ones|ón))"
_SHORT = rf"(?:{_CURRENCY} ?(?:['’]?000s?|mn?|mm|bn|k)|[km]{_CURRENCY}|['’]000s?|(?<![,.])000s)"
_STATED = re.compile(
    rf"(?<![\w$€£¥])(?:{_SCALE}|{_SHORT}|(?:in|en) (?:{_MONEY}|{_CURRENCY}|%|percent(?:ages?)?|porcentajes?))"
    r"(?![\w$€£¥])",
    re.IGNORECASE,
)
_BARE = re.compile(rf"\((?:{_CURRENCY}|{_MONEY}|%|percent|porcentaje)\)", re.IGNORECASE)
# "$1.2 million" and "two million" are amounts.
_AMOUNT = re.compile(rf"(?:\d|\b(?:an?|one|two|three|four|five|ten|half|un|dos|tres|medio)) ?{_SCALE}", re.IGNORECASE)
_BRACKETED = re.compile(r"\((?:[^()]|\([^()]{0,30}\)){1,160}\)|\[[^\[\]]{1,160}\]")
_PHRASE = re.compile(
    rf"\b(?:in (?:thousands|millions|billions)(?: of (?:{_MONEY}|{_CURRENCY})|(?! of\b))"
    rf"|en (?:miles de millones|miles|millones)(?: de (?:{_MONEY}|{_CURRENCY})|(?! de\b)))",
    re.IGNORECASE,
)
_WHOLE_LINE = re.compile(
    r"(?:(?:all |unaudited[,;]? )?(?:amounts?|figures|values|data|cifras|importes|datos|valores|units?|unidad(?:es)?"
    rf"|{_MONEY}|{_CURRENCY})(?: and shares?(?: \w+)?)?:? )?"
    r"(?:(?:are )?(?:expressed|stated|expresad[oa]s) )?(?:in |en )?"
    rf"(?:(?:U\.S\. )?{_CURRENCY} ?(?:in )?)?(?:{_SCALE}|{_SHORT}|(?<=n )(?:{_MONEY}|{_CURRENCY}|miles|%))"
    rf"(?: (?:of |de )?(?:{_MONEY}|{_CURRENCY}))?(?:,? \(?(?:except|unless|salvo|excepto).{{1,100}})?[.:]?",
    re.IGNORECASE,
)


def unit_in(text: str) -> str:
    """The words of a caption, line or cell that state a unit or scale, as printed. Empty if none do."""
    if _BARE.fullmatch(text):
        return text
    if not _STATED.search(text):
        return ""
    if _WHOLE_LINE.fullmatch(text):
        return text
    for bracketed in reversed(_BRACKETED.findall(text)):
        if _STATED.search(bracketed) and not _AMOUNT.search(bracketed):
            return str(bracketed)
    return found[0] if (found := _PHRASE.search(text)) else ""
