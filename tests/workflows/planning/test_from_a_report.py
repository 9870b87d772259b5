"""What a plan takes from the report that it is made from."""

import re

import pytest

from rumbo import Rumbo
from tests.standins.model_server import ModelServer
from tests.standins.scripted_author import calls, section, source_with
from tests.standins.scripted_office import ScriptedOffice
from tests.workflows.planning.scripted_planner import step
from tests.workflows.research.conftest import docs

__all__ = ["docs"]

ADVICE, SUM = "Go ahead, and put the work out to tender.", "With the reserve, set aside €4.62 million."


@pytest.fixture
def office(monkeypatch):
    script = ScriptedOffice([section("Dredging", "dredging cost")])

    @script.author.on("Write")
    def write(request):
        cost = source_with(request, "4.2 million")
        if not request.results:
            inputs = [
                {"name": "cost", "value": 4.2, "unit": "EUR million", "source": cost},
                {"name": "reserve", "value": 0.1, "source": "assumption", "reason": "Usual at sea"},
            ]
            formula = {"name": "budget", "formula": "cost * (1 + reserve)", "unit": "EUR million"}
            return calls(("calculate", {"inputs": inputs, "formulas": [formula]}))
        fact = f"The dredging will cost 4.2 million euros [{cost}]."
        return f"## Dredging\n\n{ADVICE}\n\n{fact} {SUM[:-1]} [budget]."

    with ModelServer(script) as server:
        for name, value in (server.environment | {"RUMBO_MODEL": "openai:stand-in"}).items():
            monkeypatch.setenv(name, value)
        yield script


def test_a_plan_gets_the_recommendation_sums_and_assumptions_and_its_tasks_notice_a_changed_sum(office, docs, tmp_path):
    app = Rumbo()
    report = app.research("Should we dredge the harbour?", docs=[docs], approve=True).run
    office.planner.plans = [[step("Tender", evidence=["F1"]), step("Fund", evidence=["F3"])]]
    office.planner.note = lambda title: [f"The reserve for {title} is 0.1."]

    plan = app.plan("Dredge the harbour", from_run=report, approve=True)

    asked = office.planner.asked["Plan"][0]
    assert re.search(r"recommendation: (\w+)\.", asked)[1] == re.search(rf'"(\w+)">{ADVICE}', asked)[1]
    assert "Usual at sea" in asked
    assert "budget: 4.62 million EUR" in asked
    checks = {each.text: each.check for part in plan.report.sections for each in part.sentences}
    assert (checks[ADVICE], checks[SUM], plan.report.removed) == ("analysis", "calculated", ())
    assert "budget" in [each.name for each in plan.report.calculations]
    app.export_run(plan.run, tmp_path / "plan.html")

    app.apply_run(plan.run, yes=True)
    app.assume_in_run(report, ["reserve=0.2"])
    (tender,), (fund,) = (app.show_task(each).evidence for each in ("Tender", "Fund"))
    assert (tender.changed, fund.changed, fund.now) == (False, True, SUM.replace("4.62", "5.04"))
