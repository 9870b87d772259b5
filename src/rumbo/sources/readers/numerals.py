"""The number of a list's item, as its document shows it."""

_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
_LARGEST = 3999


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
