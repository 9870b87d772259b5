"""Anyone's text, made fit to stand inside a message or a prompt."""


def one_line(text: str) -> str:
    """With no line breaks or control characters, so that it cannot pass for a line of Rumbo's own."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def cut_short(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
