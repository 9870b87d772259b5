"""Pages use their own words and their reader's language."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import rumbo
from rumbo.messages import speaking
from tests.project.fixtures import clock
from tests.web.pages_project import plan, press

__all__ = ["clock", "plan"]
expect.set_options(timeout=30_000)

SOURCE = Path(rumbo.__file__).parent
FOR_A_TERMINAL = re.compile(
    r"(?<![\w/.-])(rumbo [a-z]{3}|--(?!public-url|port|host)[a-z])"
    r"|_API_KEY\b(?! is set| está)|RUMBO_(MODEL|EMBEDDINGS)\b"
)


def literal(node):
    """With an option, a variable or a word in the place of each value."""
    if isinstance(node, ast.FormattedValue):
        return "OPENAI_API_KEY" if "variable" in ast.unparse(node) else "word"
    if isinstance(node, ast.JoinedStr):
        return "".join(map(literal, node.values))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def every_message():
    for file in SOURCE.rglob("*.py"):
        if file.parent.name != "views" and re.search(
            r"rumbo [a-z{]|--[a-z]|_KEY|RUMBO_|variable", text := file.read_text()
        ):
            for call in ast.walk(ast.parse(text)):
                if isinstance(call, ast.Call) and ast.unparse(call.func) in ("RumboError", "Message", "say"):
                    yield from zip(("es", "en"), map(literal, reversed(call.args)), strict=False)


def test_no_message_in_the_source_reaches_a_page_with_a_command_an_option_or_a_key_variable():
    from rumbo.web.pages.messages import for_page

    written = [(language, text) for language, text in every_message() if FOR_A_TERMINAL.search(text)]
    assert len(written) > 100
    for language, text in written:
        with speaking(language):
            shown = for_page(text)
        assert shown, text
        assert not FOR_A_TERMINAL.search(re.sub(r"[“«]OPENAI_API_KEY[”»]", "", shown)), shown


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("“Use --dry. Now” is taken. Pick another, or use --force.", "“Use --dry. Now” is taken. Pick another."),
        ("It is new. See it with “rumbo novel list”. Or wait.", "It is new. Or wait."),
        ("Cannot undo c-5: no. Undo c-53 first.", "Cannot undo this change: no. Undo the later change first."),
        ("There is one called “Plan (t-1)” (t-6).", "There is one called “Plan (t-1)”."),
        ("Give --novel a value.", "Give novel a value."),
        ("See https://example.org/a--b. Then go on.", "See https://example.org/a--b. Then go on."),
    ],
)  # fmt: skip
def test_a_message_that_nobody_listed_loses_its_terminal_advice_and_keeps_the_persons_words(message, shown):
    from rumbo.web.pages.messages import for_page

    assert for_page(message) == shown


def test_a_refusal_names_the_fields_on_a_page_and_the_options_to_a_program(plan, server, page):
    page.goto("/calendar?day=2031-03-03")
    page.wait_for_load_state()
    page.get_by_role("link", name="Huddle").first.click()
    page.get_by_label("Repeats").fill("every Monday")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Give “This one” or “Repeats”, not both.")
    refused = server.client().call("event edit", event="Huddle", on="2031-03-03", scope="one", repeat="every Monday")
    assert "--scope one" in refused.json()["error"]["message"]


def test_a_missing_key_is_asked_for_in_settings(home, monkeypatch, request):
    monkeypatch.setenv("RUMBO_MODEL", "anthropic:claude-sonnet-4-5")
    page = request.getfixturevalue("page")
    page.goto("/research?kind=plan")
    page.get_by_label("What do you want to achieve?").fill("Open the depot")
    press(page, "Draft the plan")
    expect(page.get_by_role("alert")).to_contain_text("needs a key. Set the key in Settings › Model.")


def test_a_spanish_browser_gets_spanish_holidays_and_all_until_its_person_chooses(plan, server, open_page):
    plan.edit_person("María", country="ES")
    plan.time_off("Luis", "2031-05-02")
    page = open_page(server, locale="es-ES")
    page.goto("/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Hoy")
    page.goto("/calendar?day=2031-05-01")
    expect(page.get_by_role("main")).to_contain_text(re.compile("Festivo: María.*Ausente: Luis", re.DOTALL))
    assert server.client().call("me edit", lang="en").is_success
    page.goto("/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Today")


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a process's files")
def test_a_disk_that_takes_no_more_is_said_to_be_full(app):
    import resource

    app.add_task("First")
    # With -B, or the limit would leave cut .pyc files behind, which break every later import.
    command = [sys.executable, "-B", "-m", "rumbo", "task", "add", "Second", "--description", "x" * 9000]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)),
    )
    assert "disk is full" in done.stderr
    assert [each.title for each in app.list_tasks()] == ["First"]
