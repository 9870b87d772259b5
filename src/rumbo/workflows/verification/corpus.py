"""What a report may be checked against: the pages and files that it cites, and the user's documents."""

import filecmp
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from rumbo.errors import RumboError
from rumbo.evidence.candidates import likeliest_passages
from rumbo.messages import Message
from rumbo.progress import Listener, Progress
from rumbo.settings import Settings
from rumbo.sources.document import Document
from rumbo.sources.index.walk import list_files, resolve_roots
from rumbo.sources.library import Library
from rumbo.sources.ocr import Ocr
from rumbo.sources.passage import Passage, Unreadable
from rumbo.sources.passage_set import PassageSet
from rumbo.sources.readers import read_file
from rumbo.sources.splitting import split_into_passages
from rumbo.sources.uploads import on_disk

MOST_PASSAGES = 12

_FROM_EACH = 4
_MANY_PASSAGES = 300
_HITS = 40
_NOT_AT_HAND = Message(
    "There is no such file in the report's folder or in --docs.",
    "No hay ningún archivo así en la carpeta del informe ni en --docs.",
)
_ITSELF = Message("A report cannot be its own source.", "Un informe no puede ser su propia fuente.")


def is_page(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


class CitedCorpus:
    """It reads what is cited and nothing else: no text of the report goes to a search engine."""

    def __init__(
        self,
        settings: Settings,
        report: Path | None,
        document: Document,
        docs: Sequence[str | Path],
        on_progress: Listener,
    ) -> None:
        self._settings, self._report, self._document, self._on_progress = settings, report, document, on_progress
        self._library = Library.open(settings, docs, on_progress) if docs else None
        roots = resolve_roots(on_disk(settings, docs))
        self._files = [Path(name) for name in list_files(roots, settings.home).files]
        self._folders = [report.parent.resolve()] if report else []
        self._folders += [Path(root) for root in roots if Path(root).is_dir()]
        self._passages: dict[str, list[Passage]] = {}
        self._indexes: dict[str, PassageSet] = {}
        self._copies: dict[str, bool] = {}
        self.failures: dict[str, Message] = {}
        self.unreadable: list[Unreadable] = self._library.unreadable if self._library else []

    def read(self, targets: Iterable[str]) -> None:
        wanted = list(dict.fromkeys(targets))
        pages = [target for target in wanted if is_page(target)]
        if pages:
            self._read_pages(pages)
        for target in set(wanted) - set(pages):
            self._read_file(target)

    def cited_passages(self, claim: str, targets: Iterable[str]) -> list[Passage]:
        """Each source whole and in order, if it is short; otherwise the passages that the claim likeliest rests on."""
        readable = [target for target in dict.fromkeys(targets) if target in self._passages]
        room = max(MOST_PASSAGES // max(len(readable), 1), _FROM_EACH)
        found: list[Passage] = []
        for target in readable:
            passages = self._passages[target]
            if len(passages) > _MANY_PASSAGES:
                if target not in self._indexes:
                    self._indexes[target] = PassageSet(passages, self._settings)
                passages = [hit.passage for hit in self._indexes[target].search(claim, _HITS)] or passages[:_HITS]
            chosen = list(dict.fromkeys([*likeliest_passages(claim, passages, room), *passages[:room]]))[:room]
            found += sorted(chosen, key=lambda each: each.position)
        return list(dict.fromkeys(found))

    def own_passages(self, claim: str) -> list[Passage]:
        """The likeliest of the user's documents."""
        hits = self._library.search(claim, _HITS) if self._library else []
        passages = [hit.passage for hit in hits if not self._is_the_report(hit.passage)]
        return list(dict.fromkeys([*likeliest_passages(claim, passages, _FROM_EACH), *passages[:2]]))

    def _is_the_report(self, passage: Passage) -> bool:
        """The report itself, a copy of it, or the same report saved in another format."""
        if self._report is None:
            return False
        if passage.source not in self._copies:
            path = Path(passage.source)
            is_export = path.stem == self._report.stem and passage.title == self._document.title
            is_export &= path.parent.resolve() == self._folders[0]
            self._copies[passage.source] = is_export or self._has_its_bytes(path)
        return self._copies[passage.source]

    def _has_its_bytes(self, path: Path) -> bool:
        return self._report is not None and path.is_file() and filecmp.cmp(path, self._report, shallow=False)

    def _read_pages(self, urls: list[str]) -> None:
        stage = Message("reading the pages cited", "leyendo las páginas citadas")
        self._on_progress(Progress("verify", self._report.name if self._report else self._document.title, stage))
        self._fetch(urls)
        # Read together, a page stands for an earlier one that it resembles. Here each answers for itself.
        for url in urls:
            if len({passage.source for passage in self._passages.get(url, ())}) > 1:
                self._fetch([url])

    def _fetch(self, urls: list[str]) -> None:
        from rumbo.sources.web import Web, WebOptions

        # A search provider's missing key must not stop what does not search.
        with Web(replace(self._settings, search=None), WebOptions(language=self._document.language)) as web:
            reading = web.read(urls)
        self._passages |= reading.by_url
        failed = [url for url in urls if url not in reading.by_url]
        self.failures |= {url: page.reason for url, page in zip(failed, reading.unreadable, strict=True)}

    def _read_file(self, target: str) -> None:
        path = self._locate(target)
        if path is None or self._has_its_bytes(path):
            self.failures[target] = _NOT_AT_HAND if path is None else _ITSELF
            return
        try:
            ocr = Ocr.of(self._settings, self._on_progress)
            self._passages[target] = split_into_passages(read_file(path, ocr), str(path))
        except RumboError as error:
            self.failures[target] = error.text

    def _locate(self, target: str) -> Path | None:
        name = unquote(target.removeprefix("file://").partition("#")[0]).replace("\\", "/")
        if name.startswith("//") or "\0" in name:
            return None
        # A source list may put a title before the file's name, with only a space between.
        parts = name.split(" ")
        for ending in (" ".join(parts[start:]) for start in range(max(len(parts) - 12, 0), len(parts))):
            for folder in self._folders:
                path = Path(os.path.realpath(folder / ending))
                if self._is_allowed(path) and os.path.isfile(path):  # noqa: PTH113 - Path raises on a long name.
                    return path
            known = [
                path for path in self._files if path.as_posix().endswith("/" + ending.removeprefix("./").lstrip("/"))
            ]
            if len(known) == 1:
                return known[0]
        return None

    def _is_allowed(self, path: Path) -> bool:
        """Whoever wrote the report chose its links, so they reach only what the user pointed at, and nothing hidden."""
        inside = (path.relative_to(folder) for folder in self._folders if path.is_relative_to(folder))
        return any(not any(part.startswith(".") for part in each.parts) for each in inside)
