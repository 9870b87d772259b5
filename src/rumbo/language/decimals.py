"""A small quantity, such as a number of days, as its reader writes it."""

from rumbo.messages import Language, current_language


def decimal_text(value: float, language: Language | None = None) -> str:
    """To two places at most: 12.5, or 12,5 in Spanish."""
    text = f"{value:.2f}".rstrip("0").rstrip(".")
    return text.replace(".", ",") if (language or current_language()) == "es" else text
