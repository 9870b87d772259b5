"""Equations written on one line, so that one quarter reads 1/4 and never 14."""

import re

from rumbo.files.archive import Element, attribute, local_name
from rumbo.sources.readers.inline import RAISED

_SIMPLE = re.compile(r"[\w.,]*|\([^()]*\)")
_WHOLE_NUMBER = re.compile(r"[-−+]?\d+")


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
