"""The model's words as they arrive: to whoever listens in this process, and to the database for any other."""

from dataclasses import dataclass
from time import monotonic

from peewee import Database

from rumbo.messages import Message
from rumbo.progress import Listener, Progress
from rumbo.runs.artifacts import Artifacts

_SECONDS_BETWEEN_WRITES = 0.2


@dataclass(frozen=True, slots=True)
class StreamedText(Progress):
    """`text` is all of the message so far. It starts again with each message, and when one is retried."""

    text: str = ""


def streamed_text(db: Database, run: str) -> str:
    return Artifacts(db, run, "speech", str).get("text") or ""


class TextStream:
    def __init__(self, db: Database, run: str, listener: Listener) -> None:
        self._stored = Artifacts(db, run, "speech", str)
        self._listener = listener
        self._text = ""
        self._due = 0.0

    def show(self, text: str) -> None:
        """Takes all of the message so far. A text that does not continue the last one withdraws it first."""
        if text and not text.startswith(self._text):
            self.show("")
        if text == self._text:
            return
        self._text = text
        self._listener(StreamedText("assistant", "Rumbo", Message("answering", "respondiendo"), text=text))
        if not text or monotonic() >= self._due:
            self._stored.put({"text": text.replace("\0", "")})
            self._due = monotonic() + _SECONDS_BETWEEN_WRITES if text else 0
