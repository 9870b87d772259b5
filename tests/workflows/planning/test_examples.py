from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_sample_outlines_are_understood_whole_and_agree(app):
    english, spanish = (
        app.plan(goal, outline=ROOT / "examples" / "plans" / name).plan
        for goal, name in (("Open the depot", "depot.txt"), ("Abrir la cochera", "cochera.txt"))
    )
    assert [(step.kind, step.start, step.finish) for step in english.steps] == [
        (step.kind, step.start, step.finish) for step in spanish.steps
    ]
    for plan in (english, spanish):
        assert ([each.verdict for each in plan.constraints], {each.code for each in plan.unchecked}) == (
            ["kept"] * 2,
            {"new_person"},
        )
