"""The user's own documents, ready to be searched."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path, PurePath
from threading import Lock
from typing import TypeVar

from rumbo.errors import RumboError
from rumbo.language.words import detect_language
from rumbo.messages import Language, Message, cut_short
from rumbo.progress import Listener, ignore
from rumbo.settings import Settings
from rumbo.sources.embeddings import open_vector_index
from rumbo.sources.index.cache import update_index
from rumbo.sources.index.focus import DocumentFocus
from rumbo.sources.index.ranking import Ranker
from rumbo.sources.index.walk import FileListing, list_files, resolve_roots
from rumbo.sources.passage import DocumentInfo, Hit, Passage, Unreadable
from rumbo.sources.uploads import on_disk

T = TypeVar("T")

_KEPT_OPEN = 4
_MOSTLY = 0.8
_NAMES = {"en": Message("English", "inglés"), "es": Message("Spanish", "español")}

_recent: dict[tuple[Path, str | None, str, tuple[str, ...]], "Library"] = {}
_recent_lock = Lock()


class Library:
    """Files and folders as they were when opened."""

    @classmethod
    def open(
        cls, settings: Settings, paths: Sequence[str | Path], on_progress: Listener = ignore, *, by_meaning: bool = True
    ) -> "Library":
        """Brings the index up to date. Opening unchanged paths again costs one look at each file's dates.

        Unless it is to be searched `by_meaning`, nothing is encoded, which may cost money.
        """
        settings = settings if by_meaning else replace(settings, embeddings=None)
        roots = resolve_roots(on_disk(settings, paths))
        listing = list_files(roots, settings.home)
        key = settings.home, settings.embeddings, settings.prices, roots
        library = _recent.get(key)
        if library is None or library._listing != listing:
            library = cls(settings, roots, listing, on_progress)
        with _recent_lock:
            _recent.pop(key, None)
            _recent[key] = library
            if len(_recent) > _KEPT_OPEN:
                del _recent[next(iter(_recent))]
        return library

    def __init__(self, settings: Settings, roots: tuple[str, ...], listing: FileListing, on_progress: Listener) -> None:
        self._listing = listing
        self._by_meaning = bool(settings.embeddings)
        self._index, summaries = update_index(settings, roots, listing.files, on_progress)
        self._summaries = {source: summary for source, summary in summaries.items() if summary.passages}
        self.documents = len(self._summaries)
        self.unreadable = listing.closed + [
            Unreadable(source, summary.problem) for source, summary in summaries.items() if summary.problem
        ]
        counts = Counter[Language]()
        for summary in self._summaries.values():
            counts.update(summary.languages)
        self.languages = dict(counts.most_common())
        self.length = sum(summary.length for summary in self._summaries.values())
        passages = (entry.passage for source in self._summaries for entry in self._index.entries_of(source))
        focus = DocumentFocus(
            {source: summary.identity for source, summary in self._summaries.items()},
            {source: summary.passages for source, summary in self._summaries.items()},
        )
        self._ranking = Ranker(
            self._index, self.languages, self.length, open_vector_index(settings, passages, on_progress), focus
        )

    def search(self, query: str, limit: int, within: Collection[str] | None = None) -> list[Hit]:
        """`within` are the sources to keep to."""
        return self._ranking.search(query, limit, within)

    def contents(self) -> list[DocumentInfo]:
        """Every document that could be read, in order of source."""
        return [
            DocumentInfo(source, PurePath(source).name, each.title, each.date, each.status, each.pages)
            for source, each in self._summaries.items()
        ]

    def source_called(self, name: str) -> str:
        """The one document that has this source, or a path that ends so, or this title."""
        contents, folded = self.contents(), name.strip().replace("\\", "/").casefold()
        for found in (
            [each for each in contents if each.source == name],
            [each for each in contents if f"/{PurePath(each.source).as_posix()}".casefold().endswith(f"/{folded}")],
            [each for each in contents if folded in (PurePath(each.file).stem.casefold(), each.title.casefold())],
        ):
            if len(found) == 1:
                return found[0].source
            if found:
                raise _not_one_document(name, [each.source for each in found])
        raise _not_one_document(name, get_close_matches(name[:200], [each.file for each in contents], 3, cutoff=0))

    def rarity(self, word: str) -> float:
        return self._ranking.rarity(word)

    def sample(self, limit: int) -> list[Passage]:
        """Opening passages, spread over the documents. If those are few, the next ones too."""
        sources = _spread(list(self._summaries), limit)
        places = sorted(
            (position, source) for source in sources for position in range(min(self._summaries[source].passages, limit))
        )
        return [entry.passage for place, source in places[:limit] for entry in self._index.at(source, [place])]

    def passages_of(self, source: str) -> list[Passage]:
        """A document's passages, in order, as `sources.outline` takes them; none if it is not among these."""
        entries = self._index.entries_of(source) if source in self._summaries else []
        return sorted((entry.passage for entry in entries), key=lambda passage: passage.position)

    def language_advice(self, query: str) -> Message | None:
        """What to tell someone who asks in one language about documents that are mostly in the other."""
        asked = detect_language(query)
        written, passages = next(iter(self.languages.items()), (None, 0))
        if self._by_meaning or not asked or not written or asked == written:
            return None
        if passages < _MOSTLY * self._index.size:
            return None
        question, documents = _NAMES[asked], _NAMES[written]
        return Message(
            f"The question is in {question.en} and the documents are in {documents.en}, so matching words "
            f"will miss much. Ask in {documents.en}, or turn on search by meaning with “rumbo setup” "
            "(RUMBO_EMBEDDINGS).",
            f"La pregunta está en {question.es} y los documentos en {documents.es}, así que la búsqueda por "
            f"palabras pasará mucho por alto. Pregunta en {documents.es} o activa la búsqueda por "
            "significado con «rumbo setup» (RUMBO_EMBEDDINGS).",
        )


def _not_one_document(name: str, likely: Sequence[str]) -> RumboError:
    shown, listed = cut_short(name, 100), ", ".join(likely[:5]) or "-"
    return RumboError(
        "unknown_document",
        f"“{shown}” does not name exactly one of the documents. Try one of: {listed}.",
        f"«{shown}» no identifica a uno solo de los documentos. Prueba con: {listed}.",
    )


def _spread(items: list[T], limit: int) -> list[T]:
    count = min(limit, len(items))
    return [items[step * len(items) // count] for step in range(count)]
