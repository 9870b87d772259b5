"""Makes the README's pictures in docs/images, from the fictional project of demo_project.py. Needs Chromium.

python scripts/screenshots.py [NAME]...
"""

import io
import os
import shutil
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from demo_project import MARTA, fill
from PIL import Image
from playwright.sync_api import sync_playwright

from rumbo import Rumbo
from rumbo.operations.project import snapshot

ROOT = Path(__file__).parents[1]
WEDNESDAY_MORNING = datetime.fromisoformat("2031-03-12T09:40+01:00")
DESKTOP, TALL, PHONE = {"width": 1280, "height": 800}, {"width": 1380, "height": 1000}, {"width": 390, "height": 780}


def today(page, demo):
    page.goto("/")


def board(page, demo):
    page.goto("/project/board?project=j-1")


def gantt(page, demo):
    page.goto("/project/gantt")


def preview(page, demo):
    page.goto("/project/gantt")
    page.locator(".bar[aria-label^='Install the deck oven']").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.locator("dialog.question").wait_for()


def calendar(page, demo):
    page.goto("/calendar")


def plan(page, demo):
    page.goto(f"/runs/{demo.start_report(approve=False)}")


def report(page, demo):
    page.goto(f"/runs/{demo.start_report(approve=True)}")
    page.locator(".claim", has_text="€7,000").first.click()


def assistant(page, demo):
    page.goto("/project/gantt")
    page.get_by_role("button", name="Assistant", exact=True).click()
    page.get_by_label("Message to the assistant").fill(demo.oven_is_late())
    page.keyboard.press("Enter")
    page.locator(".outcome.asks").wait_for()


# Each picture's name, what brings the page to it, and the browser's options.
PICTURES = {
    "today": (today, {}),
    "board": (board, {}),
    "gantt": (gantt, {"viewport": TALL}),
    "calendar": (calendar, {"color_scheme": "dark"}),
    "phone": (today, {"viewport": PHONE}),
    "preview": (preview, {"viewport": TALL}),
    "plan": (plan, {}),
    "report": (report, {}),
    "assistant": (assistant, {"viewport": {"width": 1500, "height": 1000}}),
}


def save(page, name):
    """With a palette, a picture of flat colours is a third of the size."""
    if page.locator("[data-odds-from]").count():
        page.locator("[data-odds=shown]").wait_for()
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    small.save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


def main(names):
    sys.path.append(str(ROOT))
    from demo_runs import Demo

    from tests.standins.model_server import ModelServer
    from tests.web.live import serving

    for name in [name for name in os.environ if name.startswith("RUMBO_")]:
        del os.environ[name]
    snapshot.current_time = lambda: WEDNESDAY_MORNING
    demo = Demo()
    with tempfile.TemporaryDirectory() as home, ModelServer(demo.model) as model, sync_playwright() as driver:
        os.environ |= model.environment | {"RUMBO_MODEL": "openai:stand-in"}
        app = Rumbo(home=home, lang="en", tz="Europe/Madrid")
        demo.app = Rumbo(home=home, lang="en", tz="Europe/Madrid", me=MARTA)
        fill(app)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        with serving(app) as server:
            token = server.token(MARTA, "owner")
            for name in names or PICTURES:
                arrange, options = PICTURES[name]
                with browser.new_context(base_url=server.url, **{"viewport": DESKTOP} | options) as context:
                    context.clock.set_fixed_time(WEDNESDAY_MORNING)
                    context.request.post("/sign-in", data={"token": token})
                    page = context.new_page()
                    arrange(page, demo)
                    save(page, name)


if __name__ == "__main__":
    main(sys.argv[1:])
