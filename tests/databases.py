"""Running a test on SQLite, and on PostgreSQL when RUMBO_TEST_POSTGRES holds a server's URL."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

SERVER = os.environ.get("RUMBO_TEST_POSTGRES")  # Read now: each test starts with no RUMBO_* variables.


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, home, monkeypatch):
    """Points RUMBO_DATABASE_URL at an empty database of each kind in turn, and gives the kind's name."""
    if request.param == "sqlite":
        yield request.param
        return
    if not SERVER:
        pytest.skip("RUMBO_TEST_POSTGRES names no server")
    with empty_postgres() as url:
        monkeypatch.setenv("RUMBO_DATABASE_URL", url)
        yield request.param


@contextmanager
def empty_postgres():
    """The URL of a new database on the server."""
    import psycopg

    name = f"rumbo_test_{uuid4().hex}"
    with psycopg.connect(SERVER, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
        yield urlsplit(SERVER)._replace(path=f"/{name}").geturl()
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
