"""The errors for a date phrase that cannot be read."""

from rumbo.errors import RumboError
from rumbo.messages import cut_short, one_line


class Unreadable(Exception):
    """The cause alone, as a clause. The phrase is added when it becomes an error for the user."""

    def __init__(self, en: str, es: str, code: str = "not_understood") -> None:
        self.en, self.es, self.code = en, es, code

    def about(self, phrase: str) -> RumboError:
        shown = one_line(cut_short(phrase, 80))
        return RumboError(self.code, f"Cannot read “{shown}”: {self.en}.", f"No se puede leer «{shown}»: {self.es}.")


def days_apart() -> Unreadable:
    return Unreadable(
        "the second day does not follow the first. Give each by itself, or join them with “to” for all between",
        "el segundo día no sigue al primero. Indica cada uno por separado, o usa «del… al…» para todo el tramo",
    )


def ends_before_start() -> Unreadable:
    return Unreadable(
        "it ends before it starts. Put the earlier date or time first",
        "termina antes de empezar. Pon primero la fecha u hora más temprana",
    )


def out_of_range() -> Unreadable:
    return Unreadable(
        "it falls outside the years 1900 to 2999. Check the figures",
        "cae fuera de los años 1900 a 2999. Revisa las cifras",
    )
