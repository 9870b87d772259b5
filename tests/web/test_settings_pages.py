"""Signing in and the settings pages, in real Chromium."""

import pytest
from playwright.sync_api import expect

from rumbo.operations.accounts import accounts
from rumbo.operations.admin.keys import use_saved_keys
from rumbo.settings import load_settings
from tests.standins.calendar_server import StandIn
from tests.standins.mail_server import MailServer, Webhook
from tests.standins.model_server import ModelServer, doctors_trial
from tests.web.pages_project import press, question, serious_violations
from tests.web.test_privacy import DIARY

PAGES = [
    "/sign-in",
    *(f"/settings{each}" for each in ("", "/model", "/search", "/people", "/calendars", "/notices", "/team")),
]
MARKUP = "<img src=x onerror=alert(1)>'\""

expect.set_options(timeout=30_000)


def test_a_link_signs_in_and_its_code_is_in_no_address_that_was_sent_or_kept(server, open_page):
    link = accounts.add_token(server.workspace).link
    page, asked = open_page(server, signed_in=False), []
    page.on("request", lambda request: asked.append(f"{request.url} {request.headers.get('referer')}"))

    page.goto(link.replace("#", "?next=/settings#"))
    page.wait_for_url(f"{server.url}/settings")

    history = page.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    assert link.split("#")[1] not in str([asked, [each["url"] for each in history]])
    stranger = open_page(server, signed_in=False)
    stranger.goto(link)
    expect(stranger.get_by_role("alert")).to_contain_text("works once")


def test_a_visitor_signs_in_with_a_token_lands_where_they_were_going_and_signs_out(server, open_page):
    page = open_page(server, signed_in=False, locale="es-MX")
    page.goto("/settings/people")
    page.get_by_label("Tu enlace de acceso o token").fill(server.token("Ana"))
    page.keyboard.press("Enter")
    page.wait_for_url(f"{server.url}/settings/people")

    page.get_by_role("link", name="Tú", exact=True).click()
    page.get_by_label("Tu idioma").select_option("en")
    page.get_by_role("button", name="Guardar").click()
    page.get_by_role("button", name="Sign out").click()

    page.wait_for_url(f"{server.url}/sign-in")
    assert page.request.get("/api/status").status == 401


def test_signing_in_never_leads_to_another_site(server, open_page):
    page = open_page(server, signed_in=False)
    page.route("**/*", lambda route: route.continue_() if route.request.url.startswith(server.url) else route.abort())

    page.goto(accounts.add_token(server.workspace).link.replace("#", "?next=//other.example/#"))

    page.wait_for_url(f"{server.url}/")


def test_the_owner_invites_someone_who_signs_in_with_the_link(server, page, open_page):
    page.goto("/settings/team")
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_role("button", name="Make the account").click()

    guest = open_page(server, signed_in=False)
    guest.goto(page.get_by_label("Sign-in link").input_value().replace("#", "?next=/settings#"))

    expect(guest.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(guest.get_by_role("link", name="Accounts")).to_have_count(0)
    page.get_by_role("button", name="Close", exact=True).click()
    page.locator("summary", has_text=MARKUP).click()
    page.get_by_role("button", name="Close the account").click()
    page.get_by_role("dialog").get_by_role("button", name="Close the account").click()
    expect(page.locator("summary", has_text=MARKUP)).to_have_count(0)
    assert guest.request.get("/api/status").status == 401


def save_with_enter(page):
    """Waits for the toast that follows the redrawn page, in place of an earlier one."""
    page.locator(".toast").evaluate_all("toasts => toasts.forEach((each) => each.remove())")
    page.keyboard.press("Enter")
    expect(page.locator(".toast")).to_be_visible()


def test_the_owner_saves_a_key_and_a_model_and_tests_them(page, tmp_path):
    with ModelServer(doctors_trial) as vendor:
        page.goto("/settings/model")
        entry = page.locator("details", has_text="OpenAI")
        entry.locator("summary").click()
        entry.get_by_label("Key").fill("typed-in-the-page-0123456789")
        entry.get_by_label("Address").fill(f"{vendor.url}/v1")
        entry.get_by_role("button", name="Save").click()
        expect(entry).to_contain_text("key saved")
        page.locator("[name=model]").fill("openai:stand-in")
        save_with_enter(page)

        page.get_by_role("button", name="Test what is saved").click()

        expect(page.get_by_role("dialog")).to_contain_text("Everything works")
    use_saved_keys(load_settings(home=tmp_path / "empty"))
    assert len(vendor.requests) == 3
    expect(entry.get_by_label("New key")).to_have_value("")


def test_the_owner_sets_up_a_deployment_with_its_price(page, tmp_path):
    with ModelServer(doctors_trial) as vendor:
        page.goto("/settings/model")
        entry = page.locator("details.entry", has_text="Azure")
        entry.locator("summary").click()
        entry.get_by_label("Key").fill("typed-in-the-page-0123456789")
        entry.get_by_label("The resource's address").fill(vendor.url)
        entry.get_by_role("button", name="Save").click()
        expect(entry).to_contain_text("key saved")
        page.get_by_text("Prices that Rumbo does not know").click()
        page.locator("[name=model]").fill("azure:main")
        page.locator("[name=prices]").fill("3/12")
        save_with_enter(page)

        page.get_by_role("button", name="Test what is saved").click()

        expect(page.get_by_role("dialog")).to_contain_text("A million tokens cost 3 USD in and 12 out")
    use_saved_keys(load_settings(home=tmp_path / "empty"))


@pytest.mark.parametrize("when", ["10 March 2031", "10 March 2031 from 9:00 to 11:30"])
def test_time_off_is_added_and_cancelled_on_the_persons_own_clock(app, page, when):
    app.add_person("Luis", tz="America/Lima")
    page.goto("/settings/people")
    page.locator("summary", has_text="Luis").click()
    page.get_by_label("Away").fill(when)
    page.get_by_role("button", name="Add time off").click()
    expect(page.locator("summary", has_text="Luis")).to_contain_text("1 absence")

    page.get_by_role("button", name="Cancel").click()

    expect(page.locator("details", has_text="Luis").get_by_text("None is coming")).to_be_visible()
    assert app.list_people()[0].time_off == []


def test_a_calendar_is_connected_and_synced(app, page):
    with StandIn(lambda asked: (200, DIARY)) as feed:
        page.goto("/settings/calendars")
        page.get_by_text("By its secret address").click()
        page.get_by_label("iCal address").fill(f"{feed.url}/private-5e8c.ics")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sync now").click()
        expect(page.locator(".items")).to_contain_text("synced today")

    assert [each.title for each in app.list_events(start="2031-03-10", end="2031-03-10")] == ["Dentist"]
    assert "5e8c" not in page.content()


@pytest.mark.parametrize("width", [1280, 375])
def test_no_page_has_a_serious_accessibility_fault_or_overflows(server, open_page, width):
    server.token("Ana")
    server.client().upload({"W" * 150 + ".md": b"Wide."})
    page = open_page(server, viewport={"width": width, "height": 800})
    for address in PAGES:
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")

        assert serious_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_member_sees_only_their_own_uploads_and_removes_one(server, open_page):
    ana = server.client("Ana")
    ana.upload({"plans &amp; 'more'.md": b"Ours."})
    server.client("Luis").upload({"diary.md": b"His."})
    page = open_page(server, "Ana")
    page.goto("/settings")
    expect(page.locator("main")).to_contain_text("plans &amp; 'more'.md")
    expect(page.locator("main")).not_to_contain_text("diary.md")

    press(page, "Remove")
    question(page).get_by_role("button").last.click()

    expect(page.locator("main")).not_to_contain_text("plans")
    assert ana.call("upload list").json() == {"uploads": []}


def test_an_owner_sets_the_mail_server_and_a_viewer_turns_notices_on_and_sees_a_failure(server, open_page):
    owner, page = open_page(server), open_page(server, "Vera", "viewer")
    with MailServer() as smtp, Webhook() as hook:
        owner.goto("/settings/notices")
        owner.get_by_label("Server and port").fill(smtp.address)
        owner.get_by_label("Mail comes from").fill("rumbo@example.org")
        owner.get_by_label("Encryption").select_option("none")
        owner.get_by_role("button", name="Save").click()
        expect(owner.get_by_role("button", name="Forget")).to_be_visible()

        page.goto("/settings/notices")
        assert smtp.address not in page.content()
        page.get_by_role("button", name="Turn on").click()
        expect(page.get_by_role("alert")).to_have_text("Fill in where they should go.")
        page.get_by_label("E-mail address").fill("vera@example.org")
        for box in page.get_by_role("checkbox").all():
            box.uncheck()
        page.get_by_role("button", name="Turn on").click()
        page.get_by_role("button", name="Send a test").click()
        expect(page.locator(".items .badge")).to_have_text(["sent"])
        assert [mail.recipients for mail in smtp.mails] == [["vera@example.org"]]
        assert server.client("Vera").call("notice show").json()["when"] == []

        page.get_by_label("webhook").fill(f"json://{hook.address}/hush")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("private address").first).to_be_visible()
        smtp.refusal = "550 No such user"
        page.reload()
        page.get_by_role("button", name="Send a test").click()
        expect(page.get_by_text("refused it (550)").first).to_be_visible()
        page.reload()
        expect(page.locator(".items .badge")).to_have_text(["not sent", "sent"])
        assert ("hush" in page.content(), hook.posts) == (False, [])
