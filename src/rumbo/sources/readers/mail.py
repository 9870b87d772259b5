"""E-mail messages, with the attachments that can be read."""

import codecs
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from email import message_from_bytes, policy
from email.message import MIMEPart
from typing import Any, TypeAlias, cast

from rumbo.errors import RumboError
from rumbo.files import errors
from rumbo.files.text import decode
from rumbo.sources.passage import Unreadable
from rumbo.sources.readers import is_document, is_image, read_into
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.html import add_markup
from rumbo.sources.readers.inline import fold_space
from rumbo.sources.readers.text import add_text

Part: TypeAlias = "MIMEPart[Any, Any]"

_MAX_ENCLOSURES = 10
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_MAX_HEADER = 4000
_LARGEST_ICON, _LARGEST_LOGO = 4_000, 50_000


class _Policy(policy.EmailPolicy):
    """Parsing a header takes time that grows with the square of its length."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return super().header_fetch_parse(name, value[:_MAX_HEADER])


def read(data: bytes, builder: DocumentBuilder) -> None:
    content = data.removeprefix(codecs.BOM_UTF8).lstrip()
    message = cast(Part, message_from_bytes(content, policy=_Policy()))
    if not any(name in message for name in ("From", "To", "Subject", "Date", "Content-Type")):
        raise errors.damaged(builder.suffix)
    if message.get_content_type() in _ENCRYPTED:
        raise errors.encrypted()
    people = {name: str(message[name] or "") for name in ("From", "To", "Cc")}
    add_header(people, str(message["Subject"] or ""), getattr(message["Date"], "datetime", None), builder)
    parts = list(_contents(message))
    for part in parts:
        if _is_body(part):
            _add_body(part, builder)
    for part in parts:
        if not _is_body(part):
            _attach(part, builder)


def add_header(people: Mapping[str, str], subject: str, sent: datetime | None, builder: DocumentBuilder) -> None:
    subject = fold_space(subject)
    builder.describe(subject, sent)
    if subject:
        builder.open_heading(subject, -1)
    fields = {**people, "Date": builder.date, "Subject": subject}
    builder.add(fold_space("; ".join(f"{name}: {value}" for name, value in fields.items() if value)), kind="row")


def is_worth_reading(name: str, size: int, *, is_inline: bool) -> bool:
    """A small image is an icon, or within the text a logo or a signature."""
    return is_document(name) and not (is_image(name) and size < (_LARGEST_LOGO if is_inline else _LARGEST_ICON))


@contextmanager
def attached(name: str, builder: DocumentBuilder, charset: str | None = None) -> Iterator[DocumentBuilder]:
    """A builder for an attachment. If it is refused, it is named and the rest is read."""
    if builder.enclosures >= _MAX_ENCLOSURES:
        raise errors.too_deep()
    try:
        yield DocumentBuilder(name, charset, builder.enclosures + 1, builder.ocr)
    except RumboError as error:
        builder.unreadable.append(Unreadable(name, error.text))


def _contents(part: Part) -> Iterator[Part]:
    """The parts that a reader is shown: of alternatives the last, which is the richest."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    inner = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        inner = [one for one in inner if _is_body(one) or one.is_multipart()][-1:]
    for one in inner:
        yield from _contents(one)


def _is_body(part: Part) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not part.is_attachment() and not part.get_filename()


def _payload(part: Part) -> bytes:
    if part.get_content_type() == "message/rfc822":
        return bytes(part.get_content().as_bytes())
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _add_body(part: Part, builder: DocumentBuilder) -> None:
    text = decode(_payload(part), part.get_content_charset())
    if part.get_content_subtype() == "html":
        add_markup(text, builder, with_links=False)
        return
    is_flowed = str(part.get_param("format")).lower() == "flowed"
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    add_plain_body(text, builder, joint if is_flowed else None)


def add_plain_body(text: str, builder: DocumentBuilder, joint: str | None = None) -> None:
    """In flowed text, `joint` takes the place of a space and the line break after it."""
    lines: list[str] = []
    depth = 0
    for line in text.split("\n"):
        # The marks that quote an earlier message would end up in the middle of its sentences.
        bare = line.lstrip("> ") if line.startswith(">") else line
        before, depth = depth, line.count(">", 0, len(line) - len(bare))
        lines.append("\n" * (depth != before))
        flows = joint is not None and bare.endswith(" ") and bare != "-- "
        lines.append(f"{bare[:-1]}{joint}" if flows else f"{bare}\n")
    add_text("".join(lines), builder, by_line=False)


def _attach(part: Part, builder: DocumentBuilder) -> None:
    name = fold_space(part.get_filename() or "")
    if part.get_content_type() == "message/rfc822" and not name.lower().endswith(".eml"):
        name = f"{name or fold_space(str(part.get_content()['Subject'] or 'message'))}.eml"
    data = _payload(part)
    if is_worth_reading(name, len(data), is_inline="Content-ID" in part or not part.is_attachment()):
        with attached(name, builder, part.get_content_charset()) as enclosed:
            builder.attach(read_into(enclosed, data), name)
