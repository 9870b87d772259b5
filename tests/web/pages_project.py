"""A small project for the pages' tests, on Friday 28 February 2031, and what they do to a page."""

import pytest
from axe_playwright_python.sync_playwright import Axe

AXE = Axe().axe_script
HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>\'"{{7*7}}'


@pytest.fixture
def plan(app, clock):
    """Design (3–4 March) → Build (5–7 March) → Ship (10 March), with Docs beside them, and two meetings."""
    app.add_person("María")
    app.add_person("Luis")
    app.add_task("Design", days=2, start="2031-03-03", assignee=["María"], tags=["ux"])
    app.add_task("Build", days=3, after=["Design"], assignee=["Luis"])
    app.add_task("Ship", days=1, after=["Build"], due="2031-03-11", priority=1)
    app.add_task("Docs", days=1, start="2031-03-03", assignee=["María"])
    app.add_event("Huddle", when="2031-03-03 09:00", minutes=30, people=["María"], repeat="FREQ=DAILY;COUNT=5")
    app.add_event("Review", when="2031-03-04 11:00", people=["Luis"])
    return app


def task(app, title):
    return app.show_task(title).task


def centre(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end, drop=True):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    if drop:
        page.mouse.up()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def toast(page):
    return page.locator(".toast")


def question(page):
    return page.locator("dialog.question")


def sheet(page):
    return page.locator("dialog.sheet")


def serious_violations(page):
    """In the light theme, and then what colour can change in the dark one."""
    found = []
    page.evaluate(AXE)
    for scheme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        page.emulate_media(color_scheme=scheme)
        run = "options => axe.run(options).then(results => results.violations)"
        violations = page.evaluate(run, options | {"resultTypes": ["violations"], "preload": False})
        found += [
            (page.url, scheme, each["id"], [node["html"][:150] for node in each["nodes"][:3]])
            for each in violations
            if each["impact"] in ("serious", "critical")
        ]
    return found
