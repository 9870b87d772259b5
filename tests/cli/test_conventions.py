import subprocess
import sys
from pathlib import Path

import pytest

from rumbo import Rumbo, RumboError
from rumbo.registry import CATALOG, operations_under

OPERATIONS = [each for word in CATALOG for each in operations_under(word)]


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.name)
def test_every_operation_is_a_command_in_both_languages_and_a_method(cli, monkeypatch, operation):
    english = cli(*operation.name.split(), "--help")
    monkeypatch.setenv("RUMBO_LANG", "es_MX.UTF-8")
    spanish = cli(*operation.name.split(), "--help")

    assert english.out.startswith(f"Usage: rumbo {operation.name}")
    assert spanish.out.startswith(f"Uso: rumbo {operation.name}")
    assert "--json" in english.out
    if operation.name not in ("serve", "mcp"):  # Other interfaces, which stand above the Python API.
        assert getattr(Rumbo, operation.function.__name__).__wrapped__ is operation.function


@pytest.mark.parametrize(
    "arguments",
    [["reserch"], ["runs"], ["research"], ["research", "x", "--dept", "quick"], ["find", "x", "--limit", "a"]],
)
def test_wrong_usage_exits_with_2_and_still_prints_json(cli, arguments):
    outcome = cli(*arguments, "--json")

    assert (outcome.status, outcome.json["error"]["code"]) == (2, "usage")


@pytest.mark.skipif(sys.platform != "linux", reason="Needs /dev/full")
def test_output_to_a_full_disk_is_an_error_and_no_traceback(home):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "rumbo", "task", "list", "--json"]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)

    assert (ended.returncode, ended.stderr) == (1, "The command could not finish: No space left on device.\n")


def test_a_refusal_exits_with_1_and_keeps_standard_output_clean(cli):
    outcome = cli("runs", "show", "nosuchrun")

    assert (outcome.status, outcome.out) == (1, "")
    assert "nosuchrun" in outcome.err


def test_escape_codes_in_a_source_do_not_reach_the_terminal(cli, tmp_path):
    (tmp_path / "note.txt").write_text("The lighthouse \x1b]0;owned\x07 was painted [bold]red[/bold] in May.")

    for command in (["find", "lighthouse"], ["research", "lighthouse", "--yes"]):
        printed = cli(*command, "--docs", tmp_path / "note.txt").out
        assert "lighthouse" in printed
        assert "\x1b" not in printed


@pytest.mark.parametrize("arguments", [["--help"], ["runs", "list"], ["task", "list"], ["when", "tomorrow"]])
def test_commands_that_need_no_model_do_not_import_the_graph_libraries(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "rumbo", *arguments]

    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "langgraph" not in imported
    assert "langchain" not in imported


def test_keywords_beat_the_environment_which_beats_the_config_file(home, monkeypatch):
    home.mkdir()
    (home / "config.toml").write_text('RUMBO_MODEL = "ollama:a"\nmax-usd = 2\nme = "Ana"\n')
    monkeypatch.setenv("RUMBO_MAX_USD", "3")

    settings = Rumbo(me="Luz").settings

    assert (settings.model, settings.max_usd, settings.me) == ("ollama:a", 3, "Luz")


@pytest.mark.parametrize(
    ("config", "named"), [("modle = 'x'", "model"), ("concurrency = 0", "concurrency"), ("=", "toml")]
)
def test_a_bad_setting_is_named(home, config, named):
    home.mkdir()
    (home / "config.toml").write_text(config)

    with pytest.raises(RumboError, match=named):
        Rumbo()


def test_after_a_command_the_database_file_alone_holds_everything(home):
    subprocess.run([sys.executable, "-m", "rumbo", "task", "add", "Paint"], check=True, capture_output=True)

    assert [file.name for file in home.glob("rumbo.db*")] == ["rumbo.db"]


def test_a_spanish_word_for_a_command_leads_to_it_and_help_names_values_in_spanish(cli, monkeypatch):
    monkeypatch.setenv("RUMBO_LANG", "es")

    assert "«task»" in cli("tareas").err
    assert "«remove»" in cli("task", "borrar").err
    assert "TÍTULO" in cli("task", "add").err
    assert "--due CUÁNDO" in cli("task", "add", "--help").out


def test_a_priority_may_be_typed_as_a_word(cli):
    assert cli("task", "add", "Sign", "--priority", "Alta", "--json").json["task"]["priority"] == 1
    assert cli("task", "list", "--priority", "low", "--json").json["tasks"] == []
    assert cli("task", "add", "Send", "--priority", "soon").status == 2
