"""The inverted index, on disk or in memory. Only this module knows tantivy."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import tantivy
from tantivy import Occur, Query

from rumbo.sources.index.entry import IndexEntry

FORMAT: str = tantivy.tantivy.__version__

_ANY = "any"
_WRITER_BYTES = 100_000_000
_decode = msgspec.msgpack.Decoder(IndexEntry).decode


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("keys", tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("entry", stored=True)
    return builder.build()


_SCHEMA = _schema()


class IndexRow(NamedTuple):
    """An entry as it is written, which is cheap to send between processes."""

    terms: str
    keys: list[str]
    entry: bytes


def make_row(entry: IndexEntry) -> IndexRow:
    passage = entry.passage
    keys = [_ANY, f"id {passage.id}", f"source {passage.source}", f"at {passage.position} {passage.source}"]
    keys += [f"about {subject}" for subject in entry.subjects]
    return IndexRow(entry.label + entry.label + entry.body, keys, msgspec.msgpack.encode(entry))


def _any_of(field: str, values: Iterable[str]) -> Query:
    return Query.boolean_query([(Occur.Should, Query.term_query(_SCHEMA, field, each, "freq")) for each in values])


class IndexWriter:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def remove(self, source: str) -> None:
        self._writer.delete_documents_by_term("keys", f"source {source}")

    def add(self, rows: Iterable[IndexRow]) -> None:
        for row in rows:
            document = tantivy.Document()
            document.add_text("terms", row.terms)
            for key in row.keys:
                document.add_text("keys", key)
            document.add_bytes("entry", row.entry)
            self._writer.add_document(document)


class Snapshot:
    """The index as it was at one moment. Later writes, by any process, do not show in it."""

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self.size = searcher.num_docs
        self._has_deleted = searcher.doc_freq("keys", _ANY) != self.size
        self._entry = lru_cache(maxsize=5_000)(self._load)
        self._only: Query | None = None

    def within(self, sources: Iterable[str]) -> "Snapshot":
        """The same index, giving only the entries of these documents. Words keep their frequencies."""
        narrowed = copy(self)
        narrowed._only = Query.const_score_query(_any_of("keys", [f"source {each}" for each in sources]), 0)
        return narrowed

    def best(self, terms: Iterable[str], limit: int) -> list[IndexEntry]:
        """The entries with the highest BM25 score for the terms."""
        return self._fetch(_any_of("terms", terms), limit)

    def about(self, subjects: Iterable[str], limit: int) -> list[IndexEntry]:
        """Entries with one of the subjects, the rarest subjects first."""
        return self._fetch(_any_of("keys", [f"about {subject}" for subject in subjects]), limit)

    def with_ids(self, ids: Sequence[str]) -> list[IndexEntry]:
        return self._fetch(_any_of("keys", [f"id {each}" for each in ids]), len(ids))

    def at(self, source: str, positions: Sequence[int]) -> list[IndexEntry]:
        """The entries at those positions of a document, in order."""
        found = self._fetch(_any_of("keys", [f"at {each} {source}" for each in positions]), len(positions))
        return sorted(found, key=lambda entry: entry.passage.position)

    def entries_of(self, source: str) -> list[IndexEntry]:
        key = f"source {source}"
        return self._fetch(_any_of("keys", [key]), self._searcher.doc_freq("keys", key))

    def terms_beginning(self, prefix: str) -> list[str]:
        return sorted(term for term, _ in self._searcher.terms_with_prefix("terms", prefix))

    def frequency(self, term: str) -> int:
        """How many entries have the term."""
        if not self._has_deleted:
            return self._searcher.doc_freq("terms", term)
        # tantivy's own figure still counts deleted entries.
        return int(self._searcher.search(_any_of("terms", [term]), 1).count)  # type: ignore[attr-defined]

    def _fetch(self, query: Query, limit: int) -> list[IndexEntry]:
        if self._only:
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, self._only)])
        hits = self._searcher.search(query, max(1, min(limit, self.size)), count=False).hits
        return [self._entry(address.segment_ord, address.doc) for _, address in hits]

    def _load(self, segment: int, number: int) -> IndexEntry:
        return _decode(self._searcher.doc(tantivy.DocAddress(segment, number))["entry"][0])


class InvertedIndex:
    def __init__(self, folder: Path | None = None) -> None:
        self._index = tantivy.Index(_SCHEMA, str(folder) if folder else None)
        self._index.config_reader("manual")

    @contextmanager
    def writing(self) -> Iterator[IndexWriter]:
        """All that is written inside shows at once when it ends, or not at all."""
        writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        try:
            yield IndexWriter(writer)
            writer.commit()
        finally:
            writer.wait_merging_threads()

    def snapshot(self) -> Snapshot:
        self._index.reload()
        return Snapshot(self._index.searcher())
