"""Splitting the user's files into items: one for each document, or one for each row of a table."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import groupby, takewhile
from pathlib import Path
from statistics import median

import msgspec

from rumbo.errors import RumboError
from rumbo.files.totals import rows_of_sums
from rumbo.language.tokens import estimate_tokens
from rumbo.messages import Message, cut_short, joined
from rumbo.progress import Listener
from rumbo.settings import Settings
from rumbo.sources.document import Block, Document
from rumbo.sources.index.ingest import FileSummary, read_each
from rumbo.sources.index.walk import list_files, resolve_roots, source_name
from rumbo.sources.ocr import Ocr
from rumbo.sources.passage import Passage
from rumbo.sources.readers import read_file
from rumbo.sources.splitting import split_into_passages
from rumbo.sources.uploads import on_disk
from rumbo.workflows.batch.plan import MOST_ITEMS, BatchRequest, By
from rumbo.workflows.batch.table import Skipped

_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class Content:
    """All that a model is shown of an item. A row has no name or locators here: moving it does not change it.

    `fields` are a row's own cells.
    """

    name: str
    passages: tuple[Passage, ...]
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages)

    @property
    def filled(self) -> dict[str, str]:
        return {name: text for name, text in self.fields.items() if text}


@dataclass(frozen=True)
class Item:
    """`digest` names its content. Only a row has a `locator`."""

    id: str
    name: str
    source: str
    locator: str | None
    digest: str
    tokens: int


@dataclass(frozen=True)
class Inventory:
    by: By
    items: tuple[Item, ...]
    unreadable: tuple[Skipped, ...]
    headings: tuple[str, ...]


Parts = list[tuple[str | None, Content]]


def digest_of(*values: object) -> str:
    return blake2b(msgspec.json.encode(values), digest_size=12).hexdigest()


def take_inventory(
    settings: Settings,
    request: BatchRequest,
    leave_out: Collection[str],
    keep: Callable[[dict[str, Content]], None],
    on_progress: Listener,
) -> Inventory:
    """Reads every file, and gives `keep` the contents by digest as it goes, so that they need not fit in memory."""
    roots = resolve_roots(on_disk(settings, request.docs))
    listing = list_files(roots, settings.home)
    sizes = {path: stamp[0] for path, stamp in listing.files.items() if path in roots or path not in leave_out}
    by = request.by or ("row" if _are_tables(list(sizes)) else "document")
    names = _short_names(list(sizes))
    problems = {each.source: each.reason for each in listing.closed}
    found: dict[str, list[Item]] = {}
    headings: dict[str, dict[str, None]] = {}
    count = 0
    for path, outcome in read_each(rows_of if by == "row" else whole, sizes, Ocr.of(settings, on_progress)):
        parts, problem = ([], outcome.problem) if isinstance(outcome, FileSummary) else outcome
        if problem:
            problems[source_name(path)] = problem
        if (count := count + len(parts)) > MOST_ITEMS:
            raise _too_many()
        found[path] = [_item(source_name(path), names[path], locator, content) for locator, content in parts]
        headings[path] = {name: None for _, content in parts for name in content.fields}
        keep({item.digest: content for item, (_, content) in zip(found[path], parts, strict=True)})
    paths = sorted(found, key=_naturally)
    items = tuple(item for path in paths for item in found[path])
    unreadable = tuple(
        Skipped(source, source_name(why.in_(request.language))) for source, why in sorted(problems.items())
    )
    if not items:
        raise _nothing_to_read(request, list(problems.values()))
    by = by if any(item.locator for item in items) else "document"
    return Inventory(by, items, unreadable, tuple({name: None for path in paths for name in headings[path]}))


def _are_tables(paths: Sequence[str]) -> bool:
    """One JSON file is most likely a list of records; several are most likely a record each."""
    suffixes = (*_TABLES, ".json") if len(paths) == 1 else _TABLES
    return all(path.lower().endswith(suffixes) for path in paths)


def whole(path: str, ocr: Ocr) -> tuple[Parts, Message | None]:
    document = read_file(Path(path), ocr)
    return [(None, _content(source_name(Path(path).name), document))], _partly_unread(document)


def rows_of(path: str, ocr: Ocr) -> tuple[Parts, Message | None]:
    """A file with no rows is one item. A row of totals is none: it would count every amount twice."""
    document = read_file(Path(path), ocr)
    parts: Parts = []
    for locator, blocks in _rows(document):
        passages = split_into_passages(replace(document, title="", date=None, blocks=blocks), "")
        fields = dict(blocks[0].fields) if all(block.fields is blocks[0].fields for block in blocks) else {}
        parts.append((locator, Content("", tuple(replace(each, locator="") for each in passages), fields)))
    sums = rows_of_sums([content.fields for _, content in parts], document.language)
    totals = [parts[place][0] or "" for place in sorted(sums)]
    parts = [part for place, part in enumerate(parts) if place not in sums]
    name = source_name(Path(path).name)
    return parts or [(None, _content(name, document))], _partly_unread(document, *_without_totals(name, totals))


def _without_totals(name: str, locators: Sequence[str]) -> Iterator[Message]:
    if where := cut_short("; ".join(locators), 200):
        yield Message(
            f"The rows of totals in “{name}” were left out: {where}.",
            f"Se omiten las filas de totales de «{name}»: {where}.",
        )


def _rows(document: Document) -> Iterator[tuple[str, tuple[Block, ...]]]:
    """The rows or records of a sheet, less what is above its headings; else the rows of the tables within a text."""
    tabled = {block.place.sheet for block in document.blocks if block.place.unit == "row" and block.fields}
    numbered = [
        block
        for block in document.blocks
        if block.place.unit in ("row", "record") and block.headings[-1:] != (block.text,)
        if block.fields or block.place.sheet not in tabled
    ]
    for _, group in groupby(numbered[_opens_a_list(numbered) :], key=lambda block: block.place):
        blocks = tuple(group)
        yield blocks[0].locator, blocks
    if not numbered:
        word = "fila" if document.language == "es" else "row"
        rows = [block for block in document.blocks if block.kind == "row"]
        if len(rows) > 1:
            yield from ((f"{block.locator}, {word} {n}", (block,)) for n, block in enumerate(rows, 1))


def _opens_a_list(blocks: Sequence[Block]) -> bool:
    """Whether the first is the heading of a lone column: a word or two above sentences. In doubt it is an item."""
    if len(blocks) < 2 or any(block.kind == "row" for block in blocks):
        return False
    first, *rest = (len(block.text.split()) for block in blocks)
    return first <= 2 and median(rest) >= 3 * first


def _content(name: str, document: Document) -> Content:
    return Content(name, tuple(split_into_passages(document, "")))


def _partly_unread(document: Document, *others: Message) -> Message | None:
    reasons = [*(each.reason for each in document.unreadable), *others]
    return joined(reasons) if reasons else None


def _item(source: str, name: str, locator: str | None, content: Content) -> Item:
    shown = [(each.locator, each.headings, each.text) for each in content.passages]
    return Item(
        id=digest_of(source, locator)[:12],
        name=f"{name}, {locator}" if locator else name,
        source=source,
        locator=locator,
        digest=digest_of(content.name, shown, content.filled),
        tokens=estimate_tokens(content.text),
    )


def _short_names(paths: Sequence[str]) -> dict[str, str]:
    """Each path without the folders that all of them share."""
    shared = len(
        list(takewhile(lambda names: len(set(names)) == 1, zip(*(Path(p).parts[:-1] for p in paths), strict=False)))
    )
    return {path: source_name("/".join(Path(path).parts[shared:])) for path in paths}


def _naturally(path: str) -> list[str]:
    """So that 2.pdf comes before 10.pdf."""
    return [part.zfill(30) if part.isdecimal() else part.casefold() for part in re.split(r"(\d+)", path)] + [path]


def _too_many() -> RumboError:
    return RumboError(
        "too_many_items",
        f"A batch takes at most {MOST_ITEMS} items, and these files hold more. Split them into several batches.",
        f"Un lote admite {MOST_ITEMS} elementos como mucho y estos archivos tienen más. Repártelos en varios lotes.",
    )


def _nothing_to_read(request: BatchRequest, reasons: list[Message]) -> RumboError:
    why = joined(reasons[:5] or [Message("Check the path given to --docs.", "Revisa la ruta indicada en --docs.")])
    where = ", ".join(map(source_name, request.docs))
    return RumboError(
        "nothing_to_read",
        f"There is no document that can be read in {where}. {source_name(why.en)}",
        f"No hay ningún documento que se pueda leer en {where}. {source_name(why.es)}",
    )
