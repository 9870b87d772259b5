import pytest

from rumbo import Rumbo

ACCOUNTS = """# {company}, annual report

{company} sells bread. Its revenue, and the cost of goods sold, are discussed every year.

## Consolidated Statements of Operations

| | {year} | {before} |
|---|---|---|
| Net sales | 90 | 80 |
| Cost of sales | {cost} | 40 |

## Outlook

Revenue in {year} was above that of {before}, and revenue may grow again. {more}
"""


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accounts")
    for cost, (name, company, year) in enumerate(
        [
            ("GENERALOVENS_2021", "General Ovens Inc.", 2021),
            ("GENERALOVENS_2022", "General Ovens Inc.", 2022),
            ("CRUMB_2022", "Loaf Holdings", 2022),
            ("0001-22", "Borel Corp.", 2022),
        ]
    ):
        more = "Unlike Borel, we doubled revenue: Borel revenue fell." * (name == "CRUMB_2022")
        text = ACCOUNTS.format(company=company, year=year, before=year - 1, cost=50 + cost, more=more)
        (folder / f"{name}.md").write_text(text)
    app = Rumbo(home=tmp_path_factory.mktemp("home"), embeddings="")
    return lambda query, limit: app.find(query, docs=folder, limit=limit)


@pytest.mark.parametrize(
    ("query", "files"),
    [
        ("What was General Ovens' revenue in FY21?", {"GENERALOVENS_2021.md"}),
        ("general ovens revenue 2022", {"GENERALOVENS_2022.md"}),
        ("Did Borel double its revenue?", {"0001-22.md"}),
        ("What revenue did Crumb have?", {"CRUMB_2022.md"}),
        ("Net sales of Loaf and General Ovens in 2022", {"GENERALOVENS_2022.md", "CRUMB_2022.md"}),
    ],
)
def test_a_question_keeps_to_the_documents_that_it_names(find, query, files):
    assert {passage.file for passage in find(query, 2)} == files


def test_a_row_whose_label_is_asked_for_comes_before_talk_about_it(find):
    assert find("Borel cost of sales", 1)[0].table


def test_a_statement_and_its_lines_are_found_by_their_other_names(find):
    (passage,) = find("What is Borel's FY2022 COGS? Use the P&L statement.", 1)
    assert "Cost of sales; 2022: 53" in passage.text
