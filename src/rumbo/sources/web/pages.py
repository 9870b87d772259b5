"""From an address to passages: follows redirects, chooses a reader, and counts duplicate pages as one source."""

import mimetypes
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import PurePosixPath
from threading import Lock
from typing import NamedTuple

from httpx2 import URL, Response

from rumbo.errors import RumboError
from rumbo.language.sentences import sentence_spans
from rumbo.sources.document import Block, Document
from rumbo.sources.passage import Passage
from rumbo.sources.readers import is_readable, read_into
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.single_flight import SingleFlight
from rumbo.sources.splitting import split_into_passages
from rumbo.sources.web.addresses import file_name, parse_url
from rumbo.sources.web.errors import WebError
from rumbo.sources.web.fetcher import MAX_REDIRECTS, FetchBudget, Fetcher

_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md"}
# What servers call a file whose kind they do not know.
_VAGUE_TYPES = ("", "application/octet-stream", "binary/octet-stream", "text/plain")

Step = Document | Response | WebError

_SHARED_BY_A_COPY = 0.7
_TYPOGRAPHY = re.compile(r"[\s'\"‘’“”«»\u00ad]+")
_COPY_NOTICE = re.compile(
    r"\b(?:mirror(?:ed)? (?:of|from|by|site)|(?:republished|reprinted|reposted|syndicated) (?:from|by|with)"
    r"|originally (?:published|appeared)|all rights reserved|publicad[oa] originalmente"
    r"|(?:reproducid|republicad)[oa] (?:de|con)|derechos reservados)\b|©",
    re.IGNORECASE,
)


class PageReader:
    """Each address is fetched and read once, also when several redirect to it."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._steps: SingleFlight[Step] = SingleFlight()

    def open(self, url: URL) -> tuple[str, Document]:
        """The address to cite, which follows permanent redirects only, and the document."""
        budget = FetchBudget.to_page()
        cited = url
        for _ in range(MAX_REDIRECTS + 1):
            step = self._steps.get(str(url), partial(self._step, url, budget))
            if isinstance(step, WebError):
                raise step
            if isinstance(step, Document):
                return str(cited), step
            target = parse_url(step.headers["Location"], url)
            if cited == url and step.status_code in (301, 308):
                cited = target
            url = target
        raise WebError(
            "unreachable",
            f"The page redirects more than {MAX_REDIRECTS} times.",
            f"La página redirige más de {MAX_REDIRECTS} veces.",
        )

    def _step(self, url: URL, budget: FetchBudget) -> Step:
        """A failure is returned as a new error, because a raised one would keep the page's bytes alive."""
        try:
            reply = self._fetcher.get(url, budget)
            if reply.has_redirect_location:
                return Response(reply.status_code, headers=reply.headers)
            return _read(reply.content, _name(url, reply), reply.charset_encoding)
        except WebError as error:
            return WebError(error.cause, error.reason.en, error.reason.es)
        except ValueError:  # From the parsers of headers and of robots.txt.
            return WebError(
                "unparsable",
                "The server's reply is malformed.",
                "La respuesta del servidor está mal formada.",
            )


def read_abstract(title: str, day: str | None, abstract: str) -> Document:
    return replace(_read(abstract.encode(), "abstract.txt", "utf-8"), title=title, date=day)


def _read(data: bytes, name: str, charset: str | None) -> Document:
    builder = DocumentBuilder(name, charset)
    builder.keeps_links = True
    try:
        return read_into(builder, data)
    except RumboError as error:
        raise WebError("unparsable", error.text.en, error.text.es) from None


def _name(url: URL, reply: Response) -> str:
    """A file name whose suffix tells the format."""
    name = file_name(url)
    kind = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if reply.content.startswith(b"%PDF-"):
        suffix = ".pdf"
    elif kind in _VAGUE_TYPES and is_readable(name):
        return name
    else:
        suffix = _SUFFIXES.get(kind or "text/html") or mimetypes.guess_extension(kind) or PurePosixPath(name).suffix
    if not is_readable(f"page{suffix}"):
        raise WebError(
            "unparsable",
            f"Rumbo does not read this kind of file ({kind[:80]}).",
            f"Rumbo no lee este tipo de archivo ({kind[:80]}).",
        )
    return name if name.lower().endswith(suffix) else name + suffix


class _Sentence(NamedTuple):
    key: int
    start: int
    end: int


class PageDeduplicator:
    """A page made mostly of an earlier page's sentences stands for that page.

    Only the sentences that it adds or alters stay under its own address, so a changed figure still
    shows as a disagreement, and pages made from one template keep their facts.
    """

    def __init__(self) -> None:
        self._passages: dict[str, list[Passage]] = {}
        self._originals: dict[str, set[int]] = {}
        self._first_seen_in: dict[int, str] = {}
        self._additions: dict[tuple[str, ...], list[Passage]] = {}
        self._lock = Lock()

    def passages(self, source: str, document: Document) -> list[Passage]:
        with self._lock:
            if source not in self._passages:
                self._passages[source] = self._admit(source, document)
            return self._passages[source]

    def _admit(self, source: str, document: Document) -> list[Passage]:
        prose = [block for block in document.blocks if block.kind not in ("heading", "menu")]
        blocks = [(block, _sentences(block, document)) for block in prose]
        sizes = {sentence.key: sentence.end - sentence.start for _, sentences in blocks for sentence in sentences}
        original = self._original(sizes)
        if original is None:
            self._originals[source] = set(sizes)
            for key in sizes:
                self._first_seen_in.setdefault(key, source)
            return split_into_passages(document, source)
        known = self._originals[original]
        own = tuple(part for block, sentences in blocks for part in _unknown_parts(block, sentences, known))
        added = split_into_passages(replace(document, blocks=own), source) if own else []
        # Two copies that add the same are one source too.
        addition = (original, *(passage.text for passage in added))
        return self._passages[original] + self._additions.setdefault(addition, added)

    def _original(self, sizes: dict[int, int]) -> str | None:
        likely = Counter(self._first_seen_in[key] for key in sizes if key in self._first_seen_in)
        shared = {
            source: sum(sizes[key] for key in sizes.keys() & self._originals[source])
            for source, _ in likely.most_common(3)
        }
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and shared[best] >= _SHARED_BY_A_COPY * sum(sizes.values()) else None


def _sentences(block: Block, document: Document) -> list[_Sentence]:
    return [
        _Sentence(hash(_TYPOGRAPHY.sub("", block.text[start:end].casefold())), start, end)
        for start, end in sentence_spans(block.text, document.language)
    ]


def _unknown_parts(block: Block, sentences: list[_Sentence], known: set[int]) -> Iterator[Block]:
    def is_new(sentence: _Sentence) -> bool:
        return sentence.key not in known and not _COPY_NOTICE.search(block.text, sentence.start, sentence.end)

    for new, group in groupby(sentences, is_new):
        if new:
            run = list(group)
            start, end = run[0].start, run[-1].end
            turns = tuple(max(0, turn - start) for turn in block.turns if turn < end)
            yield replace(block, text=block.text[start:end], links=(), turns=turns)
