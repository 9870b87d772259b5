"""Reading a file's bytes into a document. A format's library is imported when it is first needed."""

from importlib import import_module
from pathlib import Path, PurePath

from rumbo.files import errors
from rumbo.files.errors import MAX_FILE_BYTES, RefusedError
from rumbo.sources.document import Document
from rumbo.sources.ocr import Ocr
from rumbo.sources.readers.builder import DocumentBuilder

_SUFFIXES = {
    "text": ".txt .text",
    "restructured": ".rst",
    "markdown": ".md .markdown",
    "html": ".html .htm .xhtml",
    "pdf": ".pdf",
    "word": ".docx .docm",
    "old_word": ".doc",
    "rich_text": ".rtf",
    "epub": ".epub",
    "powerpoint": ".pptx .pptm",
    "excel": ".xlsx .xlsm .xls",
    "opendocument": ".odt .ods .odp",
    "delimited": ".csv .tsv",
    "records": ".json .jsonl .ndjson",
    "mail": ".eml",
    "outlook": ".msg",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .webp",
}
_READERS = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# Their owner expects them to be searched, so they are handed to the readers, whose refusal says why not.
_OTHER_DOCUMENTS = frozenset(
    """.dot .dotx .dotm .pages .wpd .wps .pub .one .ott .fodt .sxw .abw .hwp .tex .adoc .org
    .ppt .pps .ppsx .potx .key .otp .fodp .odg .vsd .vsdx .xlsb .xltx .xlt .numbers .ots .fods
    .mobi .djvu .xps .oxps .chm .mbox .emlx .pst .mht .mhtml .webarchive .gdoc .gsheet .gslides
    .heic .heif .jp2""".split()  # noqa: SIM905
)
_ARCHIVES = frozenset({".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst"})


def is_document(name: str) -> bool:
    """Whether it is read, or else named as unread."""
    suffix = PurePath(name).suffix.lower()
    return suffix in _READERS or suffix in _OTHER_DOCUMENTS or suffix in _ARCHIVES


def is_readable(name: str) -> bool:
    """Whether it is read without OCR."""
    return PurePath(name).suffix.lower() in _READERS and not is_image(name)


def is_image(name: str) -> bool:
    return _READERS.get(PurePath(name).suffix.lower()) == "image"


def read_file(path: Path, ocr: Ocr | None = None, *, with_numbers: bool = True) -> Document:
    try:
        if path.suffix.lower() in _ARCHIVES and path.is_file():
            raise _packed().named(path.name)
        # Opening a pipe or a device could wait for ever.
        if path.exists() and not path.is_file():
            raise errors.not_a_file().named(path.name)
        if path.stat().st_size > MAX_FILE_BYTES:
            raise errors.oversized().named(path.name)
        data = path.read_bytes()
    except OSError as error:
        raise errors.inaccessible(error).named(path.name) from None
    return read_into(DocumentBuilder(path.name, ocr=ocr, with_numbers=with_numbers), data)


def read_document(data: bytes, name: str, *, charset: str | None = None) -> Document:
    """Reads the format that the name's suffix gives. `charset` is what a server said of the bytes."""
    return read_into(DocumentBuilder(name, charset), data)


def read_into(builder: DocumentBuilder, data: bytes) -> Document:
    try:
        if builder.suffix not in _READERS:
            raise _packed() if builder.suffix in _ARCHIVES else errors.unknown_format(list(_READERS))
        if len(data) > MAX_FILE_BYTES:
            raise errors.oversized()
        if not data:
            raise errors.empty()
        reader = import_module(f"{__name__}.{_READERS[builder.suffix]}")
        with errors.parsing(builder.suffix):
            reader.read(data, builder)
        return builder.finish()
    except RefusedError as refusal:
        raise refusal.named(builder.name) from refusal.__cause__


def _packed() -> RefusedError:
    return RefusedError(
        "unknown_format",
        "is an archive, and what it holds was not read. Unpack it.",
        "es un archivo comprimido, y su contenido no se ha leído. Descomprímelo.",
    )
