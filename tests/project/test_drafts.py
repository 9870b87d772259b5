import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumbo import RumboError
from rumbo.operations.project.drafts import commit_draft, discard_draft, open_draft, preview_draft
from rumbo.operations.project.snapshot import revision
from tests.project.fixtures import refusal
from tests.project.test_random_edits import people, task_edits, times

MONDAY = "2031-03-03"


@pytest.fixture
def drafting(team):
    team.add_task("Design", days=2, start=MONDAY)
    team.add_task("Build", days=2, after=["Design"])
    return team.app.varied(draft=open_draft(team.app))


def test_only_its_author_sees_a_draft_until_it_is_committed_as_one_change(team, drafting):
    before = team.records()
    added = drafting.add_task("Ship", days=1, after=["Build"])
    drafting.edit_task("Design", days=5)
    drafting.add_event("Review", when="2031-03-20 10:00", people=["Luis"], tasks=["Ship"])

    assert not added.applied
    assert str(drafting.show_task("Ship").task.start) == "2031-03-12"
    assert team.records() == before

    committed = commit_draft(team.app, drafting.draft)

    assert team.show_task("Ship").task.id == added.task.id
    assert [(each.name, each.requested) for each in committed.changes] == [
        ("Ship", True),
        ("Design", True),
        ("Review", True),
        ("Build", False),
    ]
    assert (
        commit_draft(team.app, drafting.draft).changes
        == committed.changes
        == preview_draft(team.app, committed.id).changes
    )
    team.undo()
    assert team.records() == before


def test_an_edit_in_a_draft_is_checked_against_the_earlier_ones(drafting):
    drafting.add_event("One", when="2031-03-20 10:00", people=["Luis"])

    refusal("clash", drafting.add_event, "Two", when="2031-03-20 10:30", people=["Luis"])
    assert [each.name for each in preview_draft(drafting, drafting.draft).changes] == ["One"]


def test_a_clash_made_meanwhile_stops_the_whole_draft_even_if_another_guard_was_overridden(team, drafting):
    drafting.add_task("Design", force=True)
    drafting.add_event("One", when="2031-03-20 10:00", people=["Luis"])
    team.add_event("Theirs", when="2031-03-20 10:00", people=["Luis"])
    before = team.records()

    refusal("clash", commit_draft, team.app, drafting.draft)
    assert team.records() == before
    team.remove_event("Theirs")
    assert [each.code for each in commit_draft(team.app, drafting.draft).warnings] == ["duplicate"]


def test_a_draft_that_would_now_move_more_is_shown_again(team, drafting):
    drafting.edit_task("Design", days=5)
    team.add_task("Ship", days=1, after=["Build"])

    asked = refusal("needs_confirmation", commit_draft, team.app, drafting.draft)

    assert [each.name for each in asked.result["changes"]] == ["Design", "Build", "Ship"]
    assert team.confirm(asked.details["id"]).applied


def test_a_draft_keeps_what_others_changed_in_other_fields(team, drafting):
    drafting.edit_task("Build", priority=1)
    team.edit_task("Build", assignee=["Luis"])
    drafting.edit_task("Build", title="Make")
    commit_draft(team.app, drafting.draft)

    task = team.task("Make")
    assert (task.priority, task.assignees) == (1, ["Luis"])


def test_a_draft_on_a_removed_task_is_stale(team, drafting):
    drafting.edit_task("Build", priority=1)
    team.remove_task("Build", yes=True)

    refusal("stale", drafting.list_tasks)
    refusal("stale", commit_draft, team.app, drafting.draft)


def test_an_undo_is_drafted_alone(team, drafting):
    drafting.undo()

    refusal("undo_not_alone", drafting.add_task, "Other")
    assert [len(each.list_tasks()) for each in (team, drafting)] == [2, 1]
    commit_draft(team.app, drafting.draft)
    team.undo()
    assert team.list_tasks() == []


def test_discarding_leaves_a_committed_draft_alone(team, drafting):
    drafting.add_task("Ship")
    commit_draft(team.app, drafting.draft)
    discard_draft(team.app, drafting.draft)

    assert team.history(drafting.draft)[0].count == 1


def test_an_edit_to_what_changed_since_it_was_read_is_refused(team):
    team.add_task("Design")
    team.add_task("Build")
    reader = team.app.varied(seen=revision(team.app))
    team.edit_task("Design", priority=1)

    refusal("stale_edit", reader.edit_task, "Design", priority=2)
    refusal("stale_edit", reader.remove_task, "Design", yes=True)
    assert reader.edit_task("Build", priority=2).applied


names = st.sampled_from(["Design", "Build", "A", "B"])
edits = st.one_of(
    st.tuples(st.just("add_task"), names, st.fixed_dictionaries({"days": st.just(2), "after": st.lists(names)})),
    st.tuples(st.just("edit_task"), names, task_edits),
    st.tuples(st.just("edit_task"), names, st.fixed_dictionaries({"parent": names})),
    st.tuples(st.just("remove_task"), names, st.just({})),
    st.tuples(
        st.just("add_event"),
        names,
        st.fixed_dictionaries({"when": times, "people": people, "tasks": st.lists(names, max_size=1)}),
    ),
    st.tuples(st.just("remove_event"), names, st.just({})),
)


def test_committing_a_draft_gives_exactly_what_its_author_saw(team, drafting):
    def seen_by(reader):
        return reader.list_tasks(all=True), reader.list_events(start="2031-03-01", end="2031-06-01")

    start = seen_by(team)

    @settings(max_examples=25)
    @given(st.lists(edits, min_size=3, max_size=8))
    def check(steps):
        author = team.app.varied(draft=open_draft(team.app))
        for method, name, options in steps:
            before = seen_by(author)
            try:
                getattr(author, method)(name, **options)
            except RumboError:
                assert seen_by(author) == before
        expected = seen_by(author)
        assert seen_by(team) == start
        applied = commit_draft(team.app, author.draft).applied
        assert seen_by(team) == expected
        if applied:
            team.undo()
        assert seen_by(team) == start

    check()
