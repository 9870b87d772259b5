"""Bringing a report or a table up to date, and getting past a halt. In Chromium."""

from playwright.sync_api import expect

from rumbo.operations.accounts import accounts
from rumbo.operations.documents.uploads import store_upload
from tests.standins.model_server import Reply
from tests.web.harbour import DOCUMENTS
from tests.web.pages_project import press, serious_violations
from tests.web.pages_runs import model

__all__ = ["model"]
expect.set_options(timeout=30_000)

TOPIC = "Harbour dredging and cranes"
DEARER = DOCUMENTS["dredging.md"].replace(b"4.2", b"5.9")


def brief(client, files=DOCUMENTS, **more):
    started = client.call("research", topic=TOPIC, docs=[client.upload(files)], outline=["Dredging", "Cranes"], **more)
    return started.json()["run"]


def menu(page, name):
    page.wait_for_load_state()
    page.locator(".menu > summary", has_text=name).click()
    return page.locator(".menu[open]")


def pick(picker, name, content):
    picker.set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def earlier_versions(page):
    return page.locator("a[href*='&version=']").evaluate_all("links => links.map(each => each.href)")


def test_a_member_replaces_a_document_and_the_earlier_version_stays_in_every_format(queued_server, open_page):
    ana = queued_server.client("Ana")
    run, page = ana.settled(brief(ana, approve=True))["run"], open_page(queued_server, "Ana")
    page.goto(f"/runs/{run}")
    pick(menu(page, "Documents").locator(".drop input"), "dredging.md", DEARER)
    assert serious_violations(page) == []
    press(page, "Update the report")
    report = page.locator("article")
    expect(report).to_contain_text("5.9 million")
    expect(report.locator("section", has=page.get_by_role("heading", name="Dredging"))).not_to_contain_text("4.2")
    expect(report).to_contain_text("65 tonnes")

    press(menu(page, "Revise"), "Reread the sources")
    expect(page.get_by_text("nothing has changed")).to_be_visible()
    expect(report).to_contain_text("“Dredging” was rewritten")
    downloads = {link.split("format=")[1]: page.request.get(link) for link in earlier_versions(page)}
    assert list(downloads) == [f"{each}&version=1" for each in ("pdf", "docx", "xlsx", "html", "md", "json")]
    assert all(each.ok for each in downloads.values())
    assert "4.2 million" in downloads["md&version=1"].text()


def test_a_tables_documents_are_added_replaced_and_removed(server, open_page):
    ana, page = server.client("Ana"), open_page(server, "Ana")
    docs = [ana.upload({f"{name}.md": f"The price is {name} euros.".encode() for name in ("ten", "six", "two")})]
    run = ana.call("batch", instruction="List prices", docs=docs, columns=["Price"], approve=True).json()["run"]
    page.goto(f"/runs/{run}")
    documents = menu(page, "Documents")
    documents.get_by_label("Remove two.md").check()
    pick(documents.get_by_label("Replace six.md"), "seven.md", b"The price is seven euros.")
    pick(documents.locator(".drop input"), "one.md", b"The price is one euro.")
    page.evaluate("import('/static/scripts/content.js').then(content => content.refresh())")
    press(page, "Update the table")
    expect(page.locator(".cells tbody th")).to_have_text(["one.md", "seven.md", "ten.md"])

    press(menu(page, "Revise"), "Reread the documents")
    expect(page.get_by_text("nothing has changed")).to_be_visible()
    assert [page.request.get(link).ok for link in earlier_versions(page)] == [True] * 4


def test_a_plan_offers_no_version_that_was_never_approved(app, page):
    run = app.plan("Open the depot", outline=["Get quotes (3 days)", "Sign (1 day)"]).run
    app.revise_run(run, "step 2: 4 days")
    app.approve_run(run)
    page.goto(f"/runs/{run}")
    assert earlier_versions(page) == []


def test_an_unreadable_file_is_named_with_the_plan_and_can_be_replaced_before_approval(server, client, page):
    run = brief(client, {"cranes.md": DOCUMENTS["cranes.md"], "dredging.pdf": b"%PDF-1.4 cut short"})
    page.goto(f"/runs/{run}")
    expect(page.locator(".notice", has_text="Left out")).to_contain_text("dredging.pdf")
    pick(menu(page, "Documents").get_by_label("Replace dredging.pdf"), "dredging.md", DEARER)
    press(page, "Plan again")
    expect(page.locator(".notice", has_text="Left out")).to_have_count(0)
    press(page, "Approve")
    expect(page.locator("article")).to_contain_text("5.9 million")


def contract(number):
    return {f"c{number}.md": f"# Contract {number}\n\nThe price is {number},000 euros a year.".encode()}


def test_a_failed_revision_leaves_the_result_usable_and_is_shown_on_today(model, app, page):
    run = app.batch("Review the contracts", docs=[store_upload(app, contract(1).items())], approve=True).run
    model.clerk.on("Row")(lambda request: Reply("no", status=401))
    assert app.refresh_run(run, add=[store_upload(app, contract(2).items())]).status == "failed"
    page.goto("/")
    page.get_by_role("region", name="Could not finish").get_by_role("link", name="Open").click()
    with page.expect_download() as download:
        menu(page, "Download").get_by_role("link", name="CSV").click()
    assert "1,000 euros" in download.value.path().read_text()
    press(page, "Drop the revision")
    expect(page.locator(".run-heading .badge")).to_have_text("Done")
    assert app.show_run(run).documents == ("c1.md",)
    page.goto("/")
    expect(page.get_by_role("region", name="Could not finish")).to_have_count(0)


def test_a_stop_at_the_monthly_cap_offers_the_cap_and_not_the_runs_limits(model, server, open_page):
    ana = server.client("Ana", monthly_usd=0)
    run = ana.call("batch", instruction="Review the contracts", docs=[ana.upload(contract(1))]).json()["run"]
    owner, member = open_page(server), open_page(server, "Ana")
    for page in (owner, member):
        page.goto(f"/runs/{run}")
        expect(page.get_by_label("Limit in US dollars")).to_have_count(0)
    expect(owner.get_by_role("link", name="Raise the cap")).to_have_attribute("href", "/settings/team")
    expect(member.get_by_text("Ask an owner to raise it")).to_be_visible()
    accounts.edit_account(server.workspace, "Ana", monthly_usd=10)
    press(member, "Resume")
    expect(member.get_by_role("button", name="Approve")).to_be_visible()
