"""The files that runs have saved, so that none is later read as a source or overwritten by mistake."""

from peewee import Database

from rumbo.runs.artifacts import Artifacts, keys_of_every_run


def note_export(db: Database, run: str, path: str) -> None:
    Artifacts(db, run, "export", bool).put({path: True})


def exported_files(db: Database) -> set[str]:
    """Every file that any run's report was saved to."""
    return keys_of_every_run(db, "export")
