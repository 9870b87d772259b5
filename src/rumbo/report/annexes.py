"""A report's annexes (gaps, sources, method), with sources named so as to hide folders and passwords."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote

from rumbo.messages import Message, quoted, say
from rumbo.report import labels
from rumbo.report.labels import counted, figure
from rumbo.report.marks import page_list, pages_of
from rumbo.report.pieces import ItemList, ListItem, Note, Part, Piece, Reference, References
from rumbo.report.structure import Method, Report
from rumbo.report.workings import workings
from rumbo.sources.document import OCR_MARK

_WEB = re.compile(r"(https?://)(?:[^/?#]*@)?([^/?#@\s].*)", re.IGNORECASE | re.ASCII)


def web_link(source: str) -> str | None:
    """The source as a link that is safe in any format; None unless it is an http(s) address."""
    match = _WEB.fullmatch(source)
    return quote(match[1] + match[2], safe="%/:?#@!$&*+,;=[]()'") if match else None


def public_names(sources: Iterable[str]) -> dict[str, str]:
    """Each source's name: a file's path from the folder common to all, a page's address without login."""
    names: dict[str, str] = {}
    files: dict[str, tuple[str, ...]] = {}
    for source in sources:
        match = _WEB.fullmatch(source)
        names[source] = match[1] + match[2] if match else source
        for path in PurePosixPath(source), PureWindowsPath(source):
            if path.is_absolute() and path.name:
                files.setdefault(source, path.parts)
    shared = len(commonprefix([parts[:-1] for parts in files.values()]))  # noqa: RUF071 (by folder)
    # From the root, or from a folder such as /home, a path would still spell out the user's own.
    if shared < 3:
        return names | _shortest_endings(files)
    return names | {source: "/".join(parts[shared:]) for source, parts in files.items()}


def _shortest_endings(files: dict[str, tuple[str, ...]]) -> dict[str, str]:
    endings = Counter(parts[start:] for parts in files.values() for start in range(len(parts)))
    names = {}
    for source, parts in files.items():
        start = max((start for start in range(len(parts)) if endings[parts[start:]] == 1), default=0)
        names[source] = "/".join(parts[max(start, 1) :])
    return names


def with_public_names(text: str, names: dict[str, str]) -> str:
    """A message, such as why a file could not be read, with its paths shortened."""
    if "/" in text or "\\" in text:
        for source in sorted((source for source in names if source in text), key=len, reverse=True):
            text = text.replace(source, names[source])
    return text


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
        date = labels.long_date(source.date) if source.date else str(labels.UNDATED)
        entries[source.source] = Reference(
            number=source.number,
            title=title,
            address=address if address != title else "",
            link=web_link(source.source),
            date=" · ".join(filter(None, (date, source.status))),
            cited=places and f"{labels.CITED}: {places}",
        )
    return entries


def annexes(report: Report, sources: dict[str, Reference], *, quotes_inputs: bool) -> Iterator[Part]:
    names = source_names(report)

    titles = {section.id: section.title for section in report.sections}
    changes = _listed(ListItem(with_public_names(change, names)) for change in report.changes)
    unreadable = _listed(
        ListItem(names[skipped.source], skipped.reason.replace(skipped.source, names[skipped.source]))
        for skipped in report.unreadable
    )
    removed = _listed(
        ListItem(removal.text, _removal_detail(titles.get(removal.section, removal.section), removal.reason))
        for removal in report.removed
    )
    has_analysis = any(each.check == "analysis" for section in report.sections for each in section.sentences)
    legend = [Note(str(labels.UNCITED))] * has_analysis
    cited = labels.CITED_CHANGES if report.kind == "progress" else labels.SOURCES
    closing: list[tuple[str, Message, tuple[Piece, ...]]] = [
        ("gaps", labels.GAPS, _listed(map(ListItem, report.gaps))),
        ("changes", labels.CHANGES, changes),
        ("sources", cited, (References(tuple(sources.values())), *legend) if sources else ()),
        ("calculations", labels.CALCULATIONS, tuple(workings(report, quotes_inputs=quotes_inputs))),
        ("unreadable", labels.UNREADABLE, unreadable),
        ("removed", labels.REMOVED, removed and (Note(str(labels.REMOVED_NOTICE)), *removed)),
        ("method", labels.METHOD, (ItemList((*_making(report.method), *_checks(report)), "facts"),)),
    ]
    for anchor, title, pieces in closing:
        if pieces:
            yield Part(anchor=anchor, title=str(title), pieces=pieces, annex=anchor != "gaps")


def _listed(items: Iterable[ListItem]) -> tuple[Piece, ...]:
    listed = tuple(items)
    return (ItemList(listed),) if listed else ()


def _removal_detail(section: str, reason: str) -> str:
    return say(f"From “{section}”. Reason: {reason}", f"De «{section}». Motivo: {reason}")


def _making(method: Method) -> Iterator[ListItem]:
    if method.model:
        writer = say(f"Rumbo, with the model {method.model}", f"Rumbo, con el modelo {method.model}")
    else:
        writer = say("Rumbo, with no language model", "Rumbo, sin modelo de lenguaje")
    yield ListItem(say("Made by", "Hecho por"), writer)

    material = [
        (method.documents, Message("document", "documento"), Message("documents", "documentos")),
        (method.pages, Message("web page", "página web"), Message("web pages", "páginas web")),
    ]
    read = say(" and ", " y ").join(counted(*kind) for kind in material if kind[0])
    depth = f"{say('depth', 'profundidad')}: {labels.DEPTHS.get(method.depth, method.depth)}"
    if method.depth:
        yield ListItem(say("Scope", "Alcance"), "; ".join(filter(None, (read, depth))))

    if method.queries:
        yield ListItem(say("Searches", "Búsquedas"), ", ".join(str(quoted(query)) for query in method.queries))
    if method.calls or method.usd:  # Hosted embeddings cost money, and are not among the calls.
        counts = [
            counted(method.calls, Message("call", "llamada"), Message("calls", "llamadas")),
            counted(method.tokens, Message("token", "token"), Message("tokens", "tokens")),
        ]
        spent = counts if method.calls else []
        if method.usd is not None:
            spent.append(f"{figure(method.usd, 4 if 0 < method.usd < 0.01 else 2)} USD")
        yield ListItem(say("Model use", "Uso del modelo"), "; ".join(spent))


def _checks(report: Report) -> Iterator[ListItem]:
    counts = Counter(sentence.check for section in report.sections for sentence in section.sentences)
    for check, name in labels.CHECKS.items():
        if counts[check]:
            count = counted(counts[check], Message("sentence", "frase"), Message("sentences", "frases"))
            yield ListItem(str(name), f"{count}. {labels.MEANINGS[check]}")
