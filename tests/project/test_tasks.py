from dataclasses import asdict
from datetime import date

from tests.project.fixtures import Team, refusal


def test_an_edit_changes_every_field_it_names_and_no_other(team):
    team.add_resource("Rig", capacity=2)
    team.add_task("Other")
    team.add_task("Build", description="Old", assignee=["María"], tags=["a"], due="2031-03-20")
    edits = [
        ({"title": "Make"}, {"title": "Make"}),
        ({"description": "New"}, {"description": "New"}),
        ({"priority": 1}, {"priority": 1}),
        ({"tags": ["b"]}, {"tags": ["a", "b"]}),
        ({"untag": ["A"]}, {"tags": ["b"]}),
        ({"due": date(2031, 3, 21)}, {"due": date(2031, 3, 21)}),
        ({"clear": ["due"]}, {"due": None}),
        ({"needs": ["Rig:2"]}, {"needs": {"Rig": 2}}),
        ({"not_needs": ["rig"]}, {"needs": {}}),
        ({"status": "bloqueada"}, {"status": "blocked"}),
        ({"assignee": ["luis:50%"]}, {"assignees": ["Luis"], "shares": {"Luis": 50}}),
        ({"add_assignee": ["Maria"]}, {"assignees": ["Luis", "María"], "shares": {"Luis": 50, "María": 100}}),
        ({"unassign": ["Luis"]}, {"assignees": ["María"], "shares": {"María": 100}}),
        ({"project": "Web"}, {"project": "Web"}),
        ({"parent": "Other"}, {"parent": "t-1", "project": None}),
        ({"clear": ["parent", "description"]}, {"parent": None, "description": ""}),
    ]
    for options, expected in edits:
        before = asdict(team.task("t-2"))
        team.edit_task("t-2", **options)
        assert asdict(team.task("t-2")) == before | expected, options


def test_statuses_are_accepted_in_spanish_and_set_the_actual_dates(team, clock):
    team.add_task("Build", days=2, start="2031-03-10")
    assert team.edit_task("Build", status="en_progreso").task.actual_start == date(2031, 2, 28)
    clock("2031-03-04T10:00+01:00")
    done = team.edit_task("Build", status="Completada").task
    assert (done.status, done.actual_finish, done.start) == ("done", date(2031, 3, 4), date(2031, 3, 10))
    assert team.list_tasks() == []
    assert [task.title for task in team.list_tasks(all=True)] == ["Build"]
    assert team.edit_task("Build", status="pendiente").task.actual_finish is None
    refusal("bad_value", team.edit_task, "Build", status="almost")


def test_an_unknown_name_is_refused_with_the_nearest(team):
    error = refusal("unknown_person", Team(lang="es").add_task, "Diseño", assignee=["Maira"])
    assert error.message == "No hay nadie llamado «Maira». ¿Quisiste decir «María»?"
    team.add_task("Design review")
    assert "“Design review”" in refusal("unknown_task", team.remove_task, "Design").message
    assert len(team.list_tasks()) == 1


def test_namesakes_are_told_apart_by_id_and_a_title_is_never_taken_for_one(team):
    team.add_task("2")
    team.add_task("Call")
    team.add_task("Call", force=True)
    assert refusal("ambiguous_name", team.show_task, "call").details["candidates"] == ["t-2", "t-3"]
    assert [team.task(each).id for each in ("2", "3", "t3", "t-2")] == ["t-1", "t-3", "t-3", "t-2"]
    team.finish_task("t-2")
    assert team.task("Call").id == "t-3"


def test_a_cycle_is_shown_and_cannot_be_forced(team):
    team.add_task("A")
    team.add_task("B", after=["A"])
    team.add_task("C", after=["B"])
    assert "A → B → C → A" in refusal("cycle", team.edit_task, "A", after=["C"], force=True).message
    refusal("cycle", team.edit_task, "A", after=["A"])
    refusal("cycle", team.add_task, "Part", parent="A", after=["A"])
    refusal("cycle", team.add_task, "Part", parent="A", after=["C"])
    team.add_task("Part", parent="A")
    refusal("cycle", team.edit_task, "A", parent="Part")
    refusal("cycle", team.edit_task, "A", parent="A")


def test_a_duplicate_under_one_parent_needs_force(team):
    team.add_task("Revisión")
    team.add_task("Phase")
    refusal("duplicate", team.add_task, " revision ")
    team.add_task("Revisión", parent="Phase")
    team.add_task("Revisión", project="Web")
    assert [each.code for each in team.add_task("Revisión", force=True).warnings] == ["duplicate"]


def test_finishing_before_prerequisites_or_subtasks_needs_force(team):
    team.add_task("A")
    team.add_task("B", after=["A"])
    team.add_task("Part", parent="A")
    assert "“A”" in refusal("open_prerequisites", team.finish_task, "B").message
    refusal("open_prerequisites", team.edit_task, "A", status="done")
    assert team.finish_task("B", force=True).warnings[0].code == "open_prerequisites"


def test_finishing_frees_future_blocks_and_unblocks_what_waited(team, clock):
    team.add_task("A", assignee=["María"])
    team.add_task("Other")
    team.add_task("B", after=["A"], status="blocked")
    team.add_task("C", after=["A", "Other"], status="blocked")
    for when in ("2031-03-03 09:00", "2031-03-05 09:00"):
        team.add_event("Work", when=when, tasks=["A"], block=True)
    team.add_event("Daily", when="2031-03-03 12:00", repeat="daily", tasks=["A"], block=True)
    team.add_event("Review", when="2031-03-06 10:00", tasks=["A"])
    clock("2031-03-04T10:00+01:00")
    team.confirm(refusal("needs_confirmation", team.finish_task, "A").details["id"])
    assert team.times() == ["03-03 09:00", "03-03 12:00", "03-06 10:00"]
    assert [team.task(each).status for each in "BC"] == ["pending", "blocked"]


def test_removing_a_task_takes_its_subtasks_and_links_after_a_preview(team):
    team.add_task("A")
    team.add_task("Part", parent="A")
    team.add_task("B", after=["Part"])
    preview = refusal("needs_confirmation", team.remove_task, "A").result["changes"]
    assert [(each.action, each.name) for each in preview] == [("removed", "A"), ("removed", "Part"), ("changed", "B")]
    team.remove_task("A", yes=True)
    assert [(task.title, task.after) for task in team.list_tasks()] == [("B", [])]


def test_taking_off_what_is_not_there_is_refused_rather_than_reported_as_done(team):
    team.add_task("A")
    team.add_task("B")
    for options in ({"untag": ["x"]}, {"unassign": ["Luis"]}, {"not_after": ["B"]}):
        refusal("not_there", team.edit_task, "A", **options)
    same = team.edit_task("A", priority=3)
    assert (same.applied, same.changes) == (False, [])


def test_bad_values_are_refused_and_nothing_is_stored(team):
    team.add_resource("Rig")
    before = team.records()
    for code, title, options in [
        ("bad_value", " ", {}),
        ("too_long", "x" * 1001, {}),
        ("bad_text", "a\0b", {}),
        ("bad_text", "A", {"description": "\udcff"}),
        ("bad_text", "A", {"assignee": ["\udcff"]}),
        ("bad_value", "A", {"priority": 4}),
        ("bad_value", "A", {"priority": 1.5}),
        ("bad_value", "A", {"days": -1}),
        ("bad_value", "A", {"days": float("nan")}),
        ("bad_value", "A", {"hours": float("inf")}),
        ("bad_value", "A", {"days": 1, "hours": 1}),
        ("bad_value", "A", {"assignee": ["Luis:150%"]}),
        ("bad_value", "A", {"lag": 1}),
        ("bad_value", "A", {"pin": True}),
        ("bad_value", "A", {"due": "every Monday"}),
        ("bad_value", "A", {"start": date(2999, 12, 30), "days": 9}),
        ("over_capacity", "A", {"needs": ["Rig:2"]}),
        ("not_understood", "A", {"due": "tomorrow with Ana"}),
        ("end_before_start", "A", {"start": "2031-03-10", "due": "2031-03-05"}),
    ]:
        refusal(code, team.add_task, title, project="New", **options)
    assert team.records() == before


def test_lists_are_filtered_and_searched_without_regard_to_accents(team):
    team.add_task("Diseño del menú", assignee=["María"], tags=["UI"], due="2031-03-05", project="Web")
    team.add_task("Pruebas", description="Revisar el menú móvil", priority=1, parent="t-1")
    team.add_task("Factura 100%", assignee=["Luis"], status="blocked")

    def found(*words, **filters):
        return [task.id for task in team.list_tasks(words, **filters)]

    assert found("menu") == found(project="web") == ["t-1", "t-2"]
    assert found("menu", "MOVIL") == found(priority=1) == found(parent="t-1") == ["t-2"]
    assert found(tags=["ui"]) == found(assignee="maria") == found(due="next week") == ["t-1"]
    assert found("%") == found(status="bloqueada") == ["t-3"]
    assert found(sort="priority", limit=2) == ["t-2", "t-1"]


def test_projects_share_people_and_a_removed_one_takes_only_its_own(team):
    team.add_task("Launch", project="Web", assignee=["María"])
    team.add_task("Launch", project="App", assignee=["María"])
    assert team.finish_task("Launch", project="App").task.id == "t-2"
    assert [(each.name, each.open, each.done) for each in team.list_projects()] == [("Web", 1, 0), ("App", 0, 1)]
    assert team.add_task("Logo", project="Webb").warnings[0].code == "similar_name"
    team.remove_project("Web", yes=True)
    assert [task.id for task in team.list_tasks(all=True)] == ["t-2", "t-3"]


def test_status_shows_what_is_late_blocked_at_risk_and_next_and_moves_nothing(team, clock):
    team.add_task("Late", days=2, start="2031-03-03")
    team.add_task("Follows", days=2, after=["Late"], due="2031-03-11")
    team.add_task("Ready", priority=1)
    team.add_event("Review", when="2031-03-12 10:00")
    clock("2031-03-10T09:00+01:00")
    before, status = team.records(), team.status()
    titles = {key: [each.title for each in getattr(status, key)] for key in ("late", "blocked", "at_risk", "next")}
    assert titles == {"late": ["Follows", "Late"], "blocked": ["Follows"], "at_risk": ["Follows"], "next": ["Ready"]}
    assert status.forecast["t-2"] == date(2031, 3, 13)
    assert [event.title for event in status.events] == ["Review"]
    assert team.records() == before


def test_an_edit_warns_once_of_the_person_that_it_overbooks(team):
    def overbooked(outcome):
        return [each.message for each in outcome.warnings if each.code == "overbooked"]

    team.add_task("Build", days=3, start="2031-02-28", assignee=["Luis:50%"])
    assert not overbooked(team.add_task("Paint", days=1, start="2031-03-03", assignee=["Luis:50%"]))
    assert not overbooked(team.add_task("Ship", days=1, start="2031-03-05", assignee=["Luis"]))
    assert not overbooked(team.add_task("Test", days=1, start="2031-03-04", assignee=["María"]))
    (message,) = overbooked(team.edit_task("Test", assignee=["Luis"]))
    assert message.startswith("Luis is overbooked from Tue 2031-03-04, with “Build” too.")
    assert not overbooked(team.edit_task("Test", days=2))
    assert overbooked(team.add_task("Pack", days=1, start="2031-03-03", assignee=["Luis"]))
    assert not overbooked(team.add_task("To be scheduled", days=1, assignee=["Luis"]))
