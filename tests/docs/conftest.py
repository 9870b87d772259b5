"""A reader in a copy of the checkout, whose models and web are stand-ins."""

import logging
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.docs.blocks import ROOT
from tests.docs.reader import Reader
from tests.project.fixtures import clock  # noqa: F401
from tests.standins.model_server import ModelServer
from tests.standins.scripted_author import section
from tests.standins.scripted_office import ScriptedOffice
from tests.standins.web_server import WebServer

SITES = {
    "dams": "<h1>Dam safety review</h1><p>The safety of each dam is reviewed by two engineers every five years.</p>",
    "vans": "<h1>Electric vans</h1><p>A fleet of electric vans costs less to run than a fleet of diesel vans.</p>",
}


@pytest.fixture
def office():
    return ScriptedOffice([section("Costs", "cost of the vans"), section("Risks", "risks for the vans")])


@pytest.fixture
def model(office):
    with ModelServer(office, models=("stand-in", "qwen3:8b")) as server:
        yield server


@pytest.fixture
def web():
    with WebServer(SITES) as server:
        yield server


@pytest.fixture
def reader(cli, clock, model, web, monkeypatch, tmp_path):  # noqa: F811
    shutil.copytree(ROOT / "examples", tmp_path / "rumbo" / "examples")
    monkeypatch.chdir(tmp_path / "rumbo")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, name)
    for name, value in (model.environment | web.environment | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    yield Reader(cli, monkeypatch)
    logging.getLogger("dbos").handlers.clear()  # It has this test's standard error, which is about to be closed.
