"""Running a test on SQLite, and on PostgreSQL when RUMBO_TEST_POSTGRES holds a server's URL."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from rumbo.settings import Settings
from rumbo.store.database import open_database

SERVER = os.environ.get("RUMBO_TEST_POSTGRES")  # Read now: each test starts with no RUMBO_* variables.


@pytest.fixture(scope="session")
def migrated_postgres(tmp_path_factory):
    """The name of a database to copy, which is quicker than migrating one for each test."""
    if not SERVER:
        yield None
        return
    with empty_postgres() as url:
        open_database(Settings(home=tmp_path_factory.mktemp("template"), database_url=url)).close()
        yield urlsplit(url).path.removeprefix("/")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, migrated_postgres, home, monkeypatch):
    """Points RUMBO_DATABASE_URL at an empty database of each kind in turn, and gives the kind's name."""
    if request.param == "sqlite":
        yield request.param
        return
    if not SERVER:
        pytest.skip("RUMBO_TEST_POSTGRES names no server")
    with empty_postgres(migrated_postgres) as url:
        monkeypatch.setenv("RUMBO_DATABASE_URL", url)
        yield request.param


@contextmanager
def empty_postgres(template="template0"):
    """The URL of a new database on the server."""
    import psycopg

    name = f"rumbo_test_{uuid4().hex}"
    with psycopg.connect(SERVER, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template} ENCODING 'UTF8'")
        yield urlsplit(SERVER)._replace(path=f"/{name}").geturl()
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
