"""Saying that there will be no report, and what was tried."""

from collections.abc import Sequence

from rumbo.errors import RumboError
from rumbo.messages import Language, Message
from rumbo.report.structure import Removal
from rumbo.workflows.research.request import Request
from rumbo.workflows.research.shelves import Shelves

_MOST_NAMED = 6


def nothing_found(request: Request, shelves: Shelves, queries: Sequence[str], shown: int = 0) -> RumboError:
    """`shown` is how many passages a model read in vain."""
    en, es = (_explain(request, shelves, queries, each) for each in ("en", "es"))
    if shown:
        en += f" The model found no answer in the passages that matched ({shown}); --model none would quote them."
        es += f" El modelo no vio respuesta en los pasajes hallados ({shown}); con --model none se citarían."
    return RumboError("nothing_found", en, es)


def nothing_passed(removed: Sequence[Removal]) -> RumboError:
    first = removed[0]
    return RumboError(
        "nothing_supported",
        f"No sentence that the model wrote passed the check, so there is no report. For example, “{first.text}”: "
        f"{first.reason} Try another model, or --model none for a brief of quotations.",
        f"Ninguna frase del modelo pasó la comprobación, así que no hay informe. Por ejemplo, «{first.text}»: "
        f"{first.reason} Prueba otro modelo, o --model none para obtener un dosier de citas.",
    )


def _explain(request: Request, shelves: Shelves, queries: Sequence[str], language: Language) -> str:
    documents, pages = shelves.documents(), shelves.web.pages_read()
    places = []
    if request.docs:
        plural = "" if documents == 1 else "s"
        places.append(Message(f"{documents} document{plural}", f"{documents} documento{plural}"))
    if request.web or request.urls:
        places.append(Message(f"the web (pages read: {pages})", f"la web (páginas leídas: {pages})"))
    tried = list(dict.fromkeys(queries))[:_MOST_NAMED]
    lines = [
        Message(
            "Nothing relevant was found, so there is no report. "
            f"Searched {' and '.join(place.en for place in places)} for: “{'”, “'.join(tried)}”.",
            "No se encontró nada pertinente, así que no hay informe. "
            f"Se buscó en {' y '.join(place.es for place in places)}: «{'», «'.join(tried)}».",
        ),
        *(
            Message(f"Unreadable: {each.source}: {each.reason.en}", f"Ilegible: {each.source}: {each.reason.es}")
            for each in shelves.unreadable()[:_MOST_NAMED]
        ),
        (shelves.library and shelves.library.language_advice(request.topic))
        or Message("Try other words or more sources.", "Prueba con otras palabras o con más fuentes."),
    ]
    return "\n".join(line.in_(language) for line in lines)
