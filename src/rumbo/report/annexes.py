"""The closing parts of a report: its gaps, its sources and how it was made."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from rumbo.messages import Message, quoted, say
from rumbo.report import wording
from rumbo.report.addresses import public_names, web_link, with_public_names
from rumbo.report.marks import page_list, pages_of
from rumbo.report.pieces import Item, Items, Note, Part, Piece, Reference, References
from rumbo.report.structure import Method, Report
from rumbo.report.wording import counted, figure
from rumbo.report.workings import workings
from rumbo.sources.document import OCR_MARK


def source_names(report: Report) -> dict[str, str]:
    cited = [source.source for source in report.sources]
    return public_names(cited + [skipped.source for skipped in report.unreadable])


def references(report: Report) -> dict[str, Reference]:
    """The numbered sources, by their path or address."""
    names = source_names(report)
    locators: dict[str, dict[str, None]] = defaultdict(dict)
    for citation in report.citations():
        if citation.locator:
            locators[citation.source][citation.locator] = None
    entries = {}
    for source in report.sources:
        name, own = names[source.source], locators[source.source]
        typed, scanned = (
            page_list(page for locator in own if locator.endswith(OCR_MARK) == is_ocr for page in pages_of(locator))
            for is_ocr in (False, True)
        )
        others = (locator for locator in own if not pages_of(locator))
        places = "; ".join(filter(None, (typed, scanned and scanned + OCR_MARK, *others)))
        title = source.title.replace(source.source, name) or name
        address = name if name.endswith(source.file) or web_link(source.source) else source.file
        date = wording.long_date(source.date) if source.date else str(wording.UNDATED)
        entries[source.source] = Reference(
            number=source.number,
            title=title,
            address=address if address != title else "",
            link=web_link(source.source),
            date=" · ".join(filter(None, (date, source.status))),
            cited=places and f"{wording.CITED}: {places}",
        )
    return entries


def annexes(report: Report, sources: dict[str, Reference], *, quotes_inputs: bool) -> Iterator[Part]:
    names = source_names(report)

    titles = {section.id: section.title for section in report.sections}
    changes = _listed(Item(with_public_names(change, names)) for change in report.changes)
    unreadable = _listed(
        Item(names[skipped.source], skipped.reason.replace(skipped.source, names[skipped.source]))
        for skipped in report.unreadable
    )
    removed = _listed(
        Item(removal.text, _removal_detail(titles.get(removal.section, removal.section), removal.reason))
        for removal in report.removed
    )
    has_analysis = any(each.check == "analysis" for section in report.sections for each in section.sentences)
    legend = [Note(str(wording.UNCITED))] * has_analysis
    closing: list[tuple[str, Message, tuple[Piece, ...]]] = [
        ("gaps", wording.GAPS, _listed(map(Item, report.gaps))),
        ("changes", wording.CHANGES, changes),
        ("sources", wording.SOURCES, (References(tuple(sources.values())), *legend) if sources else ()),
        ("calculations", wording.CALCULATIONS, tuple(workings(report, quotes_inputs=quotes_inputs))),
        ("unreadable", wording.UNREADABLE, unreadable),
        ("removed", wording.REMOVED, removed and (Note(str(wording.REMOVED_NOTICE)), *removed)),
        ("method", wording.METHOD, (Items((*_making(report.method), *_checks(report)), "facts"),)),
    ]
    for anchor, title, pieces in closing:
        if pieces:
            yield Part(anchor=anchor, title=str(title), pieces=pieces, annex=anchor != "gaps")


def _listed(items: Iterable[Item]) -> tuple[Piece, ...]:
    listed = tuple(items)
    return (Items(listed),) if listed else ()


def _removal_detail(section: str, reason: str) -> str:
    return say(f"From “{section}”. Reason: {reason}", f"De «{section}». Motivo: {reason}")


def _making(method: Method) -> Iterator[Item]:
    if method.model:
        writer = say(f"Rumbo, with the model {method.model}", f"Rumbo, con el modelo {method.model}")
    else:
        writer = say("Rumbo, with no language model", "Rumbo, sin modelo de lenguaje")
    yield Item(say("Made by", "Hecho por"), writer)

    material = [
        (method.documents, Message("document", "documento"), Message("documents", "documentos")),
        (method.pages, Message("web page", "página web"), Message("web pages", "páginas web")),
    ]
    read = say(" and ", " y ").join(counted(*kind) for kind in material if kind[0])
    depth = f"{say('depth', 'profundidad')}: {wording.DEPTHS.get(method.depth, method.depth)}"
    if method.depth:
        yield Item(say("Scope", "Alcance"), "; ".join(filter(None, (read, depth))))

    if method.queries:
        yield Item(say("Searches", "Búsquedas"), ", ".join(str(quoted(query)) for query in method.queries))
    if method.calls:
        spent = [
            counted(method.calls, Message("call", "llamada"), Message("calls", "llamadas")),
            counted(method.tokens, Message("token", "token"), Message("tokens", "tokens")),
        ]
        if method.usd is not None:
            spent.append(f"{figure(method.usd, 4 if 0 < method.usd < 0.01 else 2)} USD")
        yield Item(say("Model use", "Uso del modelo"), "; ".join(spent))


def _checks(report: Report) -> Iterator[Item]:
    counts = Counter(sentence.check for section in report.sections for sentence in section.sentences)
    for check, name in wording.CHECKS.items():
        if counts[check]:
            count = counted(counts[check], Message("sentence", "frase"), Message("sentences", "frases"))
            yield Item(str(name), f"{count}. {wording.MEANINGS[check]}")
