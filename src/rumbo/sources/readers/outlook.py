"""Outlook's .msg files, with the attachments and the attached messages that can be read."""

import io

from compressed_rtf import decompress
from olefile import OleFileIO
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from rumbo.files import errors
from rumbo.files.text import decode
from rumbo.sources.readers import mail, read_into, rich_text
from rumbo.sources.readers.builder import DocumentBuilder
from rumbo.sources.readers.html import add_markup
from rumbo.sources.readers.inline import fold_space

# How many bytes come before the properties of each kind of storage, and the properties' numbers, from [MS-OXMSG].
_MESSAGE, _ATTACHED_MESSAGE, _PART = 32, 24, 8
_CLASS, _SUBJECT, _SENT, _DELIVERED = 0x001A, 0x0037, 0x0039, 0x0E06
_BODY, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_SENDER, _SENDER_ADDRESSES = 0x0C1A, (0x5D01, 0x0C1F)
_NAME, _ADDRESSES, _RECIPIENT_TYPE = 0x3001, (0x39FE, 0x3003), 0x0C15
_DATA, _FILE_NAMES, _CONTENT_ID = 0x3701, (0x3707, 0x3704, _NAME), 0x3712
_INNER_MESSAGE = "__substg1.0_3701000D"


def read(data: bytes, builder: DocumentBuilder) -> None:
    with OleFileIO(io.BytesIO(data)) as file:
        _add_message(Storage.from_ole(file), _MESSAGE, builder)


def _add_message(storage: Storage, offset: int, builder: DocumentBuilder) -> None:
    message = Properties(storage, offset)
    if _text(message, _CLASS).lower() == "ipm.note.smime":
        raise errors.encrypted()
    recipients = [Properties(each, _PART) for each in storage.iter_recipient_storages()]
    people = {"From": _person(message, _SENDER, *_SENDER_ADDRESSES)}
    for kind, field in enumerate(("To", "Cc"), 1):
        own = (each for each in recipients if each.int_prop_value(_RECIPIENT_TYPE) == kind)
        people[field] = ", ".join(_person(each, _NAME, *_ADDRESSES) for each in own)
    sent = message.date_prop_value(_SENT) or message.date_prop_value(_DELIVERED)
    mail.add_header(people, _text(message, _SUBJECT), sent, builder)
    _add_body(message, builder)
    for attachment in storage.iter_attachment_storages():
        _attach(attachment, builder)


def _add_body(message: Properties, builder: DocumentBuilder) -> None:
    """The richest form, which has its tables and shows what is struck out."""
    if page := message.binary_prop_value(_HTML):
        add_markup(decode(page, message.body_encoding), builder, with_links=False)
    elif markup := message.str_prop_value(_HTML):
        add_markup(markup, builder, with_links=False)
    elif (packed := message.binary_prop_value(_RTF)) and _is_richer(text := decompress(packed), message):
        rich_text.read(text, builder)
    else:
        mail.add_plain_body(_text(message, _BODY).replace("\r\n", "\n"), builder)


def _is_richer(rich: bytes, message: Properties) -> bool:
    """Outlook also wraps plain text in RTF."""
    return b"\\fromtext" not in rich[:200] or not _text(message, _BODY)


def _attach(storage: Storage, builder: DocumentBuilder) -> None:
    attachment = Properties(storage, _PART)
    name = fold_space(_text(attachment, *_FILE_NAMES))
    inner = next((each for each in storage.storages if each.name == _INNER_MESSAGE), None)
    if inner and any(stream.name == "__properties_version1.0" for stream in inner.streams):
        with mail.attached(name if name.lower().endswith(".msg") else f"{name or 'message'}.msg", builder) as enclosed:
            try:
                _add_message(inner, _ATTACHED_MESSAGE, enclosed)
                builder.attach(enclosed.finish(), enclosed.name)
            except errors.RefusedError as refusal:
                raise refusal.named(enclosed.name) from None
        return
    data = attachment.binary_prop_value(_DATA) or b""
    if mail.is_worth_reading(name, len(data), is_inline=bool(_text(attachment, _CONTENT_ID))):
        with mail.attached(name, builder) as enclosed:
            builder.attach(read_into(enclosed, data), name)


def _person(properties: Properties, name: int, *addresses: int) -> str:
    """Exchange's own addresses mean nothing to a reader."""
    called = _text(properties, name)
    address = next((text for each in addresses if "@" in (text := _text(properties, each))), "")
    return f"{called} <{address}>" if called and address and called != address else called or address


def _text(properties: Properties, *numbers: int) -> str:
    return next(filter(None, map(properties.str_prop_value, numbers)), "").rstrip("\0")
