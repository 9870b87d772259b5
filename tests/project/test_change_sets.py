import pytest

from rumbo.cli.screen import Screen
from tests.project.fixtures import Team, refusal


@pytest.fixture
def chain(team):
    team.add_task("A", days=2, start="2031-03-03")
    team.add_task("B", days=2, after=["A"])
    return team


def preview_slip(team):
    return refusal("needs_confirmation", team.edit_task, "A", days=4).details["id"]


def test_confirming_twice_applies_once(chain):
    preview = preview_slip(chain)
    assert chain.confirm(preview).changes == chain.confirm(preview).changes
    assert [entry.id for entry in chain.history()].count(preview) == 1
    chain.undo()
    refusal("already_undone", chain.confirm, preview)


def test_a_preview_survives_changes_that_do_not_affect_it_and_keeps_them(chain):
    preview = preview_slip(chain)
    chain.edit_task("B", priority=1)
    chain.confirm(preview)
    assert (chain.dates("B"), chain.task("B").priority) == ("03-07..03-10", 1)


def test_a_stale_preview_is_shown_again_under_a_new_id(chain):
    preview = preview_slip(chain)
    chain.add_task("C", days=1, after=["B"])
    for _ in range(2):
        again = refusal("needs_confirmation", chain.confirm, preview)
    assert [each.name for each in again.result["changes"]] == ["A", "B", "C"]
    assert chain.task("A").days == 2
    chain.confirm(again.details["id"])
    assert chain.dates("C") == "03-11..03-11"


def test_a_preview_of_something_since_removed_is_refused(chain):
    preview = preview_slip(chain)
    chain.remove_task("A", yes=True)
    refusal("stale", chain.confirm, preview)
    refusal("unknown_change", chain.confirm, "c-999")


def test_history_tells_who_did_what_and_when_and_undo_takes_back_only_your_own(team):
    luis, maria = Team(me="Luis"), Team(me="María")
    mine = luis.add_task("Mine").id
    maria.add_task("Hers")
    luis.undo()
    assert [task.title for task in team.list_tasks()] == ["Hers"]
    undoing, hers, added = team.history(limit=3)
    assert (undoing.author, undoing.undoes, added.undone_by) == ("Luis", mine, undoing.id)
    assert (hers.author, hers.action, hers.at.isoformat()) == ("María", "task add", "2031-02-28T12:00:00+01:00")
    refusal("nothing_to_undo", luis.undo)


def test_undo_refuses_what_later_changes_depend_on_and_names_them(team):
    first = team.add_task("A").id
    second = team.add_task("B", after=["A"]).id
    error = refusal("undo_blocked", team.undo, first)
    assert "“B” now depends" in error.message
    assert error.details["blocked_by"] == second
    raised = team.edit_task("B", priority=2).id
    team.edit_task("B", priority=1)
    refusal("undo_blocked", team.undo, raised)


def test_an_old_change_is_undone_without_losing_later_ones(chain):
    shortened = chain.edit_task("B", days=1).id
    chain.edit_task("B", title="Bee")
    chain.add_task("C", days=1, after=["Bee"])
    chain.confirm(refusal("needs_confirmation", chain.undo, shortened).details["id"])
    assert (chain.dates("Bee"), chain.dates("C")) == ("03-05..03-06", "03-07..03-07")
    assert [(each.action, each.name) for each in chain.undo().changes] == [("removed", "C")]


def test_undo_reports_a_guard_but_keeps_an_invariant(chain):
    chain.add_event("One", when="2031-03-03 10:00", people=["Luis"])
    removal = chain.remove_event("One").id
    chain.add_event("Two", when="2031-03-03 10:00", people=["Luis"])
    assert [each.code for each in chain.undo(removal).warnings] == ["clash"]
    unlinked = chain.edit_task("B", not_after=["A"]).id
    chain.edit_task("A", after=["B"])
    refusal("cycle", chain.undo, unlinked)


def test_undoing_an_undo_makes_the_change_again(chain):
    after = chain.records()
    chain.undo(chain.undo().id)
    assert chain.records() == after
    assert chain.undo().changes[0].name == "B"


def test_a_script_gets_the_preview_with_an_id_to_confirm(chain, cli):
    asked = cli("task", "edit", "A", "--days", "4", "--json")
    assert (asked.status, asked.json["error"]["code"], asked.json["applied"]) == (1, "needs_confirmation", False)
    assert asked.json["changes"][1]["after"] == {"start": "2031-03-07", "finish": "2031-03-10"}
    confirmed = cli("confirm", asked.json["error"]["id"], "--json").json
    assert (confirmed["applied"], confirmed["changes"]) == (True, asked.json["changes"])


@pytest.mark.parametrize(("answer", "status", "days"), [(True, 0, 4), (False, 1, 2)])
def test_a_terminal_shows_the_preview_and_asks(chain, cli, monkeypatch, answer, status, days):
    monkeypatch.setattr(Screen, "can_ask", True)
    monkeypatch.setattr(Screen, "confirm", lambda self, question: answer)
    outcome = cli("task", "edit", "A", "--days", "4")
    assert "t-2 B" in outcome.out
    assert (outcome.status, chain.task("A").days) == (status, days)


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_command_has_a_readable_screen(chain, cli, monkeypatch, tmp_path, language):
    monkeypatch.setenv("RUMBO_LANG", language)
    for command, shown in [
        ("resource add Rig --capacity 2", "Rig"),
        ("resource edit Rig --capacity 3", "2 → 3"),
        ("resource list", "Rig"),
        ("project add Web", "Web"),
        ("project edit Web --name Site", "Web → Site"),
        ("person edit Luis --hours 9-14 --country MX", "09:00-14:00"),
        ("person off Luis 2031-04-07..2031-04-09", "2031-04-09"),
        ("person list", "MX"),
        ("task add C --hours 2 --after A --link ss --lag -1 --needs Rig:2 --project Site --due 2031-02-01", "t-3"),
        ("task edit C --lag 1 --after A --assignee Luis:50% --tag x --pin", "(SS+1d)"),
        ("task add D --parent C", "t-4"),
        ("task show C", "Luis (50%)"),
        ("task list", "  D"),
        ("project list", "Site"),
        ("event add Weekly --when 2031-03-03T10:00 --repeat weekly --with Luis --task C", "10:00–11:00"),
        ("event edit e-1@2031-03-10 --when 11:00", "11:00–12:00"),
        ("event show Weekly", "t-3 C"),
        ("event list --from 2031-03-10", "e-1@2031-03-10"),
        ("free --with Luis --from 2031-03-03", "09:00–10:00  11:00–14:00"),
        ("status", "2031-02-01"),
        ("task done A", "2031-02-28"),
        ("event remove Weekly", "e-2"),
        ("undo", "+ e-1"),
        ("history", "event remove"),
        ("history c-3", "+ t-1 A"),
        (f"export {tmp_path}/all.json", "all.json"),
        ("resource remove Rig --yes", "Rig ×2 → —"),
    ]:
        outcome = cli(*command.split())
        assert (outcome.status, shown in outcome.out) == (0, True), (command, outcome)


def test_the_reading_of_a_phrase_is_echoed_for_reads_and_writes(team, cli):
    assert "Monday 3 March 2031" in cli("task", "add", "A", "--due", "el lunes").err
    assert "Monday 3 March 2031" in cli("free", "--from", "el lunes", "--json").err
    (reading,) = cli("task", "add", "B", "--due", "3/4", "--json").json["readings"]
    assert reading["alternatives"] == ["Thursday 3 April 2031"]


def test_repeating_a_previewed_command_with_a_yes_leaves_only_the_other_previews(team, tmp_path):
    team.add_task("Build", days=1, start="2031-03-03")
    team.add_task("Ship", days=1, after=["Build"])
    (tmp_path / "more.json").write_text('{"tasks": [{"title": "Sell"}]}')
    other = refusal("needs_confirmation", team.edit_task, "Build", days=9).details["id"]
    refusal("needs_confirmation", team.edit_task, "Build", days=3)
    refusal("needs_confirmation", team.import_file, tmp_path / "more.json", yes=False)
    team.edit_task("Build", days=3, yes=True)
    team.import_file(tmp_path / "more.json", yes=True)
    assert [each.id for each in team.app.list_previews()] == [other]
