import json

import pytest

from tests.standins.scripted_author import calls, edit, manuscript_in, section, sentences_in, source_with, title_in
from tests.workflows.research.reading import asked, sentences, text, titles


@pytest.fixture
def finished(model, research):
    run = research("--yes").json
    model.requests.clear()
    return run


def read_again(model):
    return {title_in(each) for each in asked(model, "Read")}


def revision(rewrite=(), remove=(), add=()):
    return lambda request: {"rewrite": list(rewrite), "remove": list(remove), "add": list(add)}


def test_revising_redoes_only_what_the_feedback_touches_and_keeps_the_earlier_version(
    finished, model, author, cli, tmp_path
):
    cranes = {"section": "s3", "title": "Cranes", "instruction": "Give their age.", "queries": []}
    author.on("Revision")(revision(rewrite=[cranes]))
    age = "The oldest crane goes back to 1987."
    author.on("Revise")(
        lambda request: edit(("## Conclusion", f"{age} [{source_with(request, '1987')}]\n\n## Conclusion"))
    )

    run = cli("runs", "revise", "last", "How old are the cranes?", "--json").json

    assert (run["status"], run["report"]["version"], sentences(run, "Cranes")[-1]["text"]) == ("done", 2, age)
    assert [each for each in sentences(run) if each["text"] != age] == sentences(finished)
    assert run["report"]["changes"] == ["“Cranes” was rewritten.", f"Added: “{age}”"]
    assert read_again(model) == set()
    assert [list(sentences_in(each).values()) for each in asked(model, "Grade")] == [[age]]
    assert all(each in asked(model, "Revise")[0].user for each in ("Give their age.", "How old are the cranes?"))
    cli("runs", "export", "last", tmp_path / "first.json", "--version", 1)
    assert json.loads((tmp_path / "first.json").read_text(encoding="utf-8")) == finished["report"]


FEES = """## Fees

### By port

Table: Fees, in euros [chart]

| Port | Fee | For our ships |
|---|---|---|
| Vigo [p1] | **40** | 720 [total_vigo] |
| Lugo [p1] | 55 | 990 [total_lugo] |

- Choose *Vigo*. It would cost €720 [total_vigo].
- Sign within 30 days [proposal].
"""


@pytest.fixture
def calculated(model, author, research, docs):
    (docs / "fees.md").write_text("# Fees\n\n| Port | Fee (EUR) |\n|---|---|\n| Vigo | 40 |\n| Lugo | 55 |")
    author.sections = [section("Fees", "port fee")]
    author.on("Read")(lambda request: f"- The fees [{source_with(request, 'Vigo')}]")
    fee = {"name": "fee", "values": [40, 55], "keys": ["vigo", "lugo"], "unit": "EUR", "source": "p1"}
    arguments = {
        "inputs": [fee, {"name": "ships", "value": 18, "source": "user"}],
        "formulas": [{"name": "total", "formula": "fee * ships", "unit": "EUR"}],
    }
    author.on("Write")(lambda request: FEES if request.results else calls(("calculate", arguments)))
    run = research("--yes", topic="Which port has the lower fee for our 18 ships?").json
    assert run["report"]["removed"] == []
    model.requests.clear()
    return run


def test_a_revision_keeps_tables_lists_and_calculations_that_it_does_not_touch(calculated, model, author, cli):
    author.on("Revision")(
        revision(rewrite=[{"section": "s1", "title": "Fees", "instruction": "Later.", "queries": []}])
    )
    author.on("Revise")(lambda request: edit(("within 30 days.", "within 60 days [proposal].")))

    report = cli("runs", "revise", "last", "Give us longer", "--json").json["report"]

    (before,), (after,) = calculated["report"]["sections"], report["sections"]
    assert (after["blocks"], after["sentences"][:-1]) == (before["blocks"], before["sentences"][:-1])
    assert report["calculations"] == calculated["report"]["calculations"]
    assert report["changes"][1:] == ["Changed: “Sign within 30 days.” is now “Sign within 60 days.”"]
    assert [list(sentences_in(each).values()) for each in asked(model, "Grade")] == [["Sign within 60 days."]]


def test_a_changed_figure_of_the_users_costs_nothing_and_the_next_revision_is_told_what_rested_on_it(
    calculated, model, author, cli
):
    run = cli("runs", "assume", "last", "ships=100", "--json").json

    assert [each["cells"] for each in sentences(run)[:2]] == [["Vigo", "40", "4,000"], ["Lugo", "55", "5,500"]]
    assert (run["report"]["version"], model.requests) == (2, [])

    author.on("Revision")(revision())
    author.on("Revise")(lambda request: edit(("Choose *Vigo*.", "Still choose *Vigo*.")))
    run = cli("runs", "revise", "last", "Rewrite what is marked to review", "--json").json

    assert "has changed: Choose Vigo." in asked(model, "Revise")[0].user
    assert (run["report"]["version"], "It would cost €4,000." in text(run)) == (3, True)
    assert not any(each["outdated"] for each in sentences(run))


def test_refreshing_redoes_the_calculations_whose_inputs_changed(calculated, model, author, cli, docs):
    (docs / "fees.md").write_text((docs / "fees.md").read_text().replace("| 40 |", "| 45 |"))
    author.on("Revise")(lambda request: manuscript_in(request).replace("720", "810").replace("40", "45"))

    run = cli("runs", "refresh", "last", "--json").json

    assert "total_vigo is now 810" in asked(model, "Revise")[0].user
    assert [each["cells"] for each in sentences(run)[:2]] == [["Vigo", "45", "810"], ["Lugo", "55", "990"]]
    assert "It would cost €810." in text(run)


def test_a_refresh_never_leaves_a_figure_that_its_source_no_longer_gives(calculated, author, cli, docs):
    (docs / "fees.md").write_text((docs / "fees.md").read_text().replace("| 40 |", "| 45 |"))
    author.on("Revise")(lambda request: "Done.")

    run = cli("runs", "refresh", "last", "--json").json

    assert [each["cells"] for each in sentences(run)[:2]] == [["Vigo", "", ""], ["Lugo", "55", "990"]]
    assert "720" not in text(run)


def test_sections_can_be_added_and_removed(finished, author, cli):
    author.on("Revision")(revision(remove=["s2"], add=[section("Terns", "terns nest")]))

    run = cli("runs", "revise", "last", "Birds instead of dredging", "--json").json

    assert titles(run["report"]) == ["Summary", "Cranes", "Terns", "Conclusion"]
    assert "dredging" not in text(run)
    assert {"“Terns” is new.", "“Dredging” was removed."} <= set(run["report"]["changes"])


def test_feedback_that_touches_nothing_is_refused_and_the_run_stays_done(finished, author, cli):
    author.on("Revision")(revision())

    refusal = cli("runs", "revise", "last", "Nice work", "--json")

    assert (refusal.status, refusal.json["error"]["code"]) == (1, "nothing_to_revise")
    shown = cli("runs", "show", "last", "--json").json
    assert (shown["status"], shown["report"]) == ("done", finished["report"])


def test_refreshing_unchanged_sources_costs_nothing(finished, model, cli, docs):
    (docs / "canteen.txt").write_text("The canteen serves lentil soup on Mondays and fish on Fridays.")

    run = cli("runs", "refresh", "last", "--json").json

    assert (run["report"]["version"], run["report"]["changes"], model.requests) == (1, [], [])
    assert run["report"]["sections"] == finished["report"]["sections"]


def test_refreshing_pays_only_for_the_section_whose_evidence_changed(database, finished, model, cli, docs):
    note = docs / "dredging.md"
    note.write_text(note.read_text().replace("4.2 million", "6.8 million"))

    run = cli("runs", "refresh", "last", "--json").json

    assert "6.8 million" in text(run, "Dredging")
    assert "4.2 million" not in json.dumps(run["report"]["sections"])
    assert "Cranes" not in read_again(model)
    assert any(each.startswith("“Dredging” was rewritten") and "evidence" in each for each in run["report"]["changes"])


def test_refreshing_notices_a_new_document(finished, model, cli, docs):
    (docs / "order.md").write_text("# Electric cranes\n\nThe electric cranes will be delivered in March.")

    cli("runs", "refresh", "last")

    assert "Cranes" in read_again(model)
    assert "Dredging" not in read_again(model)


def test_refreshing_drops_what_a_deleted_document_supported(finished, cli, docs):
    (docs / "cranes.md").unlink()

    run = cli("runs", "refresh", "last", "--json").json

    assert "cranes.md" not in str(run["report"]["sources"])
    assert "65 tonnes" not in text(run)


def test_a_report_saved_among_the_documents_is_not_its_own_evidence(research, cli, docs):
    research("--yes", "--out", docs / "brief.md", topic="dredging cost")

    again = research("--yes", "--out", docs / "brief.md", topic="dredging cost").json

    assert "brief.md" not in str(again["report"]["sources"])
    assert cli("runs", "refresh", "last", "--json").json["report"]["changes"] == []


def test_a_brief_can_be_revised_and_refreshed_with_no_model(research, cli, docs):
    research("--yes", topic="dredging cost")

    assert "900 pairs" in text(cli("runs", "revise", "last", "Add a section on terns", "--json").json, "Terns")
    assert "Terns" not in titles(cli("runs", "revise", "last", "quita terns", "--json").json["report"])
    (docs / "tender.md").write_text("# Tender\n\nThe lowest bid puts the cost of dredging below the budget.")
    assert "lowest bid" in text(cli("runs", "refresh", "last", "--json").json)


def test_feedback_that_needs_a_model_says_so_and_the_plan_still_waits(research, cli):
    research(topic="dredging cost")

    assert cli("runs", "revise", "last", "Make it punchier", "--json").json["error"]["code"] == "needs_model"
    assert cli("runs", "approve", "last", "--json").json["status"] == "done"


def test_an_earlier_report_in_the_folder_is_not_evidence_and_a_document_is_not_overwritten(research, docs):
    research("--yes", "--out", docs / "first.md", topic="dredging cost")
    before = (docs / "cranes.md").read_text()

    assert "first.md" not in str(research("--yes", topic="dredging cost evidence brief").json["report"]["sources"])
    assert research("--yes", "--out", docs / "cranes.md").json["error"]["code"] == "out_is_a_source"
    assert (docs / "cranes.md").read_text() == before


def test_a_rewrite_that_fails_the_check_leaves_the_earlier_text(finished, author, cli):
    author.on("Revision")(
        revision(rewrite=[{"section": "s3", "title": "Cranes", "instruction": "Less.", "queries": []}])
    )
    author.on("Revise")(
        lambda request: edit(
            ("three electric", "77 electric"), ("65 tonnes. [p2]\n\n## Con", "99 tonnes. [p2]\n\n## Con")
        )
    )

    run = cli("runs", "revise", "last", "Shorter cranes", "--json").json

    assert text(run, "Cranes") == text(finished, "Cranes")
    assert "the earlier text stands" in run["report"]["gaps"][0]


def test_cancelling_a_stopped_revision_leaves_the_finished_report(finished, author, cli):
    author.on("Revision")(revision(add=[section("Terns", "terns nest")]))
    calls = finished["usage"]["calls"] + 1
    assert cli("runs", "revise", "last", "Add birds", "--max-calls", calls, "--json").json["status"] == "stopped"

    run = cli("runs", "cancel", "last", "--json").json

    assert (run["status"], run["plan"], run["report"]) == ("done", finished["plan"], finished["report"])
