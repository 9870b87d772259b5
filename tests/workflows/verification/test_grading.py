import pytest

from tests.standins.model_server import ModelServer
from tests.standins.scripted_author import sentences_in

REPORT = """The [yard](yard.txt) employs three hundred and forty welders.

The [yard](yard.txt) employs 350 welders.

Fishing boats come out of [it](yard.txt).

The place looks busy. [analysis]
"""


@pytest.fixture
def verify_with(cli, tmp_path, monkeypatch):
    (tmp_path / "yard.txt").write_text("The yard employs 340 welders. The yard builds trawlers and ferries.")
    (tmp_path / "report.md").write_text(REPORT)

    def command(answer):
        with ModelServer(answer) as server:
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return cli("verify", tmp_path / "report.md", "--model", "openai:stand-in", "--json").json

    return command


@pytest.mark.parametrize(
    ("verdict", "expected"), [("supported", [True, False, True, None]), ("contradicted", [True, False, False, False])]
)
def test_the_grader_decides_only_what_code_cannot_and_reads_the_source_whole(verify_with, verdict, expected):
    asked = []

    def answer(request):
        asked.append(request)
        return dict.fromkeys(sentences_in(request), verdict)

    assert [each["supported"] for each in verify_with(answer)["sentences"]] == expected
    assert [list(sentences_in(each).values()) for each in asked] == [
        ["Fishing boats come out of it."],
        ["The place looks busy."],
    ]
    assert "The yard employs 340 welders. The yard builds trawlers and ferries." in asked[0].user


def test_when_the_grader_fails_nothing_unproved_is_supported(verify_with):
    sentences = verify_with(lambda request: "No comment.")["sentences"]

    assert [each["supported"] for each in sentences] == [True, False, None, None]
    assert "did not grade it" in sentences[2]["reason"]
