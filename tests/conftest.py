import json
import os
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rumbo import Rumbo
from rumbo.cli.main import run
from rumbo.gc_tuning import collect_regularly
from tests.databases import database, migrated_postgres  # noqa: F401

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

OUTSIDE_SETTINGS = (
    "RUMBO_",
    "OPENAI_",
    "ANTHROPIC_",
    "GOOGLE_",
    "GEMINI_",
    "OLLAMA_",
    "TAVILY_",
    "BRAVE_",
    "OPENALEX_",
)


def pytest_collection_finish():
    """Or else much of the tests' time goes in looking for garbage among the libraries."""
    collect_regularly()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty data folder, and none of the developer's own settings or keys."""
    for name in [name for name in os.environ if name.startswith(OUTSIDE_SETTINGS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RUMBO_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("RUMBO_LANG", "en")
    monkeypatch.setenv("RUMBO_TZ", "Europe/Madrid")
    monkeypatch.setenv("RUMBO_COUNTRY", "none")
    for name in ("LC_ALL", "LC_TIME", "LANG"):  # For the tests that unset the country.
        monkeypatch.setenv(name, "C.UTF-8")
    return tmp_path / "home"


@pytest.fixture
def app(home):
    return Rumbo(home=home)


@pytest.fixture
def shared_data():
    """The public evaluation sets, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public evaluation sets are absent")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process: `cli("runs", "list", "--json").json`."""

    def command(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return command
