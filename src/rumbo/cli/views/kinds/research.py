"""A research run in the terminal."""

from typing import Any

from rumbo.cli.screen import Screen
from rumbo.cli.views.kinds import RunView, show_price, show_unreadable
from rumbo.cli.views.report import show_report
from rumbo.messages import say
from rumbo.operations.runs.research import ResearchRun
from rumbo.workflows.research.plan import LISTS, SMALL_MODEL


class ResearchView(RunView[ResearchRun]):
    extension = ".toml"

    def show_plan(self, run: ResearchRun, screen: Screen) -> None:
        assert run.plan
        screen.line(
            (run.plan.title, "bold"),
            (say(f"  plan, version {run.version}", f"  plan, versión {run.version}"), "dim"),
        )
        screen.line()
        for name, heading in LISTS.items():
            if lines := getattr(run.plan, name):
                screen.line((str(heading), "bold"))
                for line in lines:
                    screen.line("  • ", line)
                screen.line()
        for number, section in enumerate(run.plan.sections, 1):
            last = "" if section.research else say("  written last", "  se escribe al final")
            screen.line(f"{number:>2}. ", (section.title, "bold"), (last, "dim"))
            if section.description and run.model:
                screen.line(section.description, indent=4)
            if section.queries and (run.model or run.web):
                label = say("Web searches", "Búsquedas web") if run.web else say("Searches", "Búsquedas")
                screen.line((f"{label}: {' · '.join(section.queries)}", "dim"), indent=4)
        screen.line()
        show_unreadable(run, screen)
        if run.model:
            show_price(run, screen)
            if run.small_model:
                screen.line((str(SMALL_MODEL), "yellow"))
        else:
            screen.line(
                say(
                    "No model is set, so this will be a brief of quotations, at no cost. To choose one: rumbo setup",
                    "No hay modelo, así que será un dosier de citas, sin coste. Para elegir uno: rumbo setup",
                )
            )
        screen.line()

    def show_result(self, run: ResearchRun, screen: Screen) -> None:
        assert run.report
        show_report(run.report, screen)

    def show_revised(self, run: ResearchRun, screen: Screen) -> None:
        assert run.report
        for change in run.report.changes:
            screen.line("• ", change)

    def show_next(self, run: ResearchRun, screen: Screen) -> None:
        if run.report and run.files:
            for skipped in run.report.unreadable:
                screen.warn(f"{skipped.source}: {skipped.reason}")
        elif run.report:
            save = say("Save it: ", "Guárdalo: ") + f"rumbo runs export {run.run} {say('report', 'informe')}.pdf"
            screen.line((save, "dim"))
            plan = say('Plan from it: rumbo plan "GOAL"', 'Planifica con él: rumbo plan "META"')
            screen.line((f"{plan} --from {run.run}", "dim"))

    def plan_as_text(self, run: ResearchRun) -> str:
        from rumbo.workflows.research.plan_files import plan_as_toml

        assert run.plan
        return plan_as_toml(run.plan)

    def plan_from_text(self, text: str) -> Any:
        from rumbo.workflows.shared.plan_files import read_toml

        return read_toml(text)


VIEW = ResearchView()
