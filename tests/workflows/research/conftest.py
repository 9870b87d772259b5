import pytest

from tests.standins.model_server import ModelServer
from tests.standins.scripted_author import ScriptedAuthor, section

HARBOUR = {
    "dredging.md": "# Dredging the harbour\n\nThe dredging of the harbour channel will cost 4.2 million euros. "
    "The dredging removes 310,000 cubic metres of silt from the channel. "
    "The contractor expects the dredging to take seven months.",
    "cranes.md": "# Cranes for the harbour\n\nThe harbour will buy three electric cranes for the north quay. "
    "Each of the cranes lifts up to 65 tonnes. The oldest of the present cranes dates from 1987.",
    "birds.md": "# Birds near the harbour\n\nAbout 900 pairs of terns nest on the sandbank beside the harbour. "
    "The terns must not be disturbed between April and July. A warden counts the terns every week.",
}


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    for name, text in HARBOUR.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def author():
    return ScriptedAuthor(
        [
            section("Summary"),
            section("Dredging", "dredging cost"),
            section("Cranes", "electric cranes"),
            section("Conclusion"),
        ]
    )


@pytest.fixture
def model(author, monkeypatch):
    """The scripted author, behind the real OpenAI client, as the model of every run in the test."""
    with ModelServer(author) as server:
        for name, value in (server.environment | {"RUMBO_MODEL": "openai:stand-in"}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def research(cli, docs):
    def command(*more, topic="The harbour works"):
        return cli("research", topic, "--docs", docs, "--json", *more)

    return command
