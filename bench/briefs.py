"""How good are evidence briefs, written with no model?

Each XQuAD question is a topic. Over all the documents, the brief should hold the answer, in few words, and every
quotation should be in its file. Over the documents less the one that answers it, there should mostly be no brief.
With --manual, quotations from briefs on the Python manual are looked for in its pages too.
"""

import argparse
import html
import json
import re
import tempfile
from pathlib import Path

from rumbo import Rumbo

MANUAL_TOPICS = [
    "Cancelling tasks in asyncio",
    "How do I rotate log files?",
    "Virtual environments",
    "The global interpreter lock",
    "Transactions in sqlite3",
    "Is it safe to unpickle untrusted data?",
    "Structural pattern matching",
    "Time zones and daylight saving time",
    "Floating point rounding errors",
    "dataclasses default values",
]


def squeezed(text):
    return "".join(text.split())


def visible_text(source):
    text = Path(source).read_text(encoding="utf-8")
    return squeezed(html.unescape(re.sub(r"<[^>]*>", "", text)) if source.endswith(".html") else text)


def sentences_of(run):
    return [sentence for section in run.report.sections for sentence in section.sentences] if run.report else []


def unfound(sentences):
    """A table row is quoted with its column names, so its cells are looked for one by one."""
    for sentence in sentences:
        for citation in sentence.citations:
            text = visible_text(citation.source)
            cells = re.split(r"(?:^|; )[^:;]+: ", citation.quote)
            if squeezed(citation.quote) not in text and not all(squeezed(cell) in text for cell in cells):
                yield citation.quote


def xquad(app, folder, language, every):
    lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines][::every]
    files = sorted((folder / "docs" / language).iterdir())
    answered, lengths, lost, declined = 0, [], [], []
    for row in questions:
        topic, answer = row[language]["question"], row[language]["answer"]
        sentences = sentences_of(app.research(topic, docs=[files[0].parent], approve=True))
        text = " ".join(sentence.text for sentence in sentences)
        lengths.append(len(text.split()))
        answered += answer.casefold() in text.casefold() and lengths[-1] <= 300
        lost += unfound(sentences)
    for row in questions[::5]:
        others = [file for file in files if file.name != row["doc"]]
        declined.append(app.research(row[language]["question"], docs=others).status == "failed")
    count = len(questions)
    print(
        f"{language}: {count} questions; answer within 300 words {answered / count:.1%}; "
        f"words: mean {sum(lengths) / count:.0f}, most {max(lengths)}; no brief {lengths.count(0) / count:.1%}; "
        f"quotations not in their file {len(lost)}; "
        f"no brief without the answering document {sum(declined)} of {len(declined)}"
    )


def manual(app, folder):
    sentences = [s for topic in MANUAL_TOPICS for s in sentences_of(app.research(topic, docs=[folder], approve=True))]
    lost = list(unfound(sentences))
    print(f"manual: {len(MANUAL_TOPICS)} briefs, {len(sentences)} quotations; not in their page {len(lost)}", *lost)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--every", type=int, default=1, help="take one question in this many")
    parser.add_argument("--manual", type=Path, help="the Python manual's HTML folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        app = Rumbo(home=home, database_url="", model="none")
        for language in ("es", "en"):
            xquad(app, arguments.data / "xquad", language, arguments.every)
        if arguments.manual:
            manual(app, arguments.manual)


if __name__ == "__main__":
    main()
