"""The table of uploaded files."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256

from peewee import BlobField, CompositeKey, Database, IntegerField, Model, TextField, fn

from rumbo.errors import RumboError


class UploadedFile(Model):
    upload = TextField()
    position = IntegerField()
    account = TextField(column_name="person")
    name = TextField()
    created = TextField()
    content = BlobField()

    class Meta:
        table_name = "uploaded_file"
        primary_key = CompositeKey("upload", "position")


@dataclass
class Upload:
    """`size` is in bytes."""

    upload: str
    created: datetime
    names: list[str] = field(default_factory=list)
    size: int = 0


def reference_for(person: str, files: Sequence[tuple[str, bytes]]) -> str:
    """The same files from the same person are one upload, and so are stored and indexed once."""
    digests = [(name, sha256(content).hexdigest()) for name, content in files]
    return f"upload:{sha256(ascii((person, digests)).encode()).hexdigest()[:32]}"


def put_upload(db: Database, reference: str, account: str, files: Sequence[tuple[str, bytes]], now: datetime) -> None:
    """One that is there already takes the new date, and is theirs who sent it again."""
    if (
        UploadedFile.update(account=account, created=now.isoformat())
        .where(UploadedFile.upload == reference)
        .execute(db)
    ):
        return
    shared = {"upload": reference, "account": account, "created": now.isoformat()}
    for position, (name, content) in enumerate(files):
        UploadedFile.insert(position=position, name=name, content=content, **shared).execute(db)


def uploads_of(db: Database, accounts: Collection[str]) -> list[Upload]:
    """The newest first."""
    columns = UploadedFile.upload, UploadedFile.created, UploadedFile.name, fn.length(UploadedFile.content)
    query = UploadedFile.select(*columns).where(UploadedFile.account.in_(list(accounts)))
    found: dict[str, Upload] = {}
    for reference, created, name, size in db.execute(
        query.order_by(UploadedFile.created.desc(), UploadedFile.position)
    ):
        upload = found.setdefault(reference, Upload(reference, datetime.fromisoformat(created)))
        upload.names.append(name)
        upload.size += size
    return list(found.values())


def uploaded_before(db: Database, moment: datetime) -> set[str]:
    query = UploadedFile.select(UploadedFile.upload).where(UploadedFile.created < moment.isoformat())
    return {reference for (reference,) in db.execute(query.distinct())}


def delete_uploads(db: Database, references: Collection[str]) -> None:
    for reference in references:
        UploadedFile.delete().where(UploadedFile.upload == reference).execute(db)


def names_in(db: Database, reference: str) -> list[str]:
    query = UploadedFile.select(UploadedFile.name).where(UploadedFile.upload == reference)
    if names := [row.name for row in query.order_by(UploadedFile.position).execute(db)]:
        return names
    raise RumboError(
        "docs_not_found",
        "The uploaded files are not in this database, or have been removed. Upload them again.",
        "Los archivos subidos no están en esta base de datos o se han eliminado. Vuelve a subirlos.",
    )


def files_in(db: Database, reference: str) -> Iterator[tuple[str, bytes]]:
    """Names and contents, one file in memory at a time."""
    contents = UploadedFile.select(UploadedFile.content).where(UploadedFile.upload == reference)
    for position, name in enumerate(names_in(db, reference)):
        yield name, bytes(contents.where(UploadedFile.position == position).scalar(db))
