"""Runs for the screenshots, on the example documents. A scripted stand-in plays the model: no real one wrote this."""

from pathlib import Path

from rumbo.operations.documents.uploads import store_upload
from tests.standins.model_server import ToolCall
from tests.standins.scripted_author import section, source_with
from tests.standins.scripted_office import ScriptedOffice

DOCUMENTS = Path(__file__).parents[1] / "examples" / "docs" / "en"
TOPIC = "Should La Espiga move to electric vans?"
SECTIONS = [
    ("What they would cost", "electric van purchase grant payback", "Purchase, grant, running costs and payback."),
    ("What the pilot showed", "pilot reliability range routes", "Reliability and range on the real routes."),
    ("Charging at the bakery", "chargers installation power", "What must be installed, and at what price."),
    ("Risks", "risk grant winter power cut", "What could go wrong, and how badly."),
]
COSTS = [
    ("An electric van costs €41,000 before any grant, against €29,000 for an equivalent diesel van.", "€41,000"),
    ("The regional grant pays €7,000 for each electric van that replaces an old diesel van.", "€7,000"),
    ("Nine electric vans would save the cooperative about €26,300 a year in running costs.", "€26,300"),
    ("The extra investment would pay for itself in a little over three years.", "pay for itself"),
]
PILOT = [
    ("The two electric vans covered 28,400 km in the pilot and never ran out of charge on the road.", "28,400"),
    ("They made 98% of their deliveries on time, against 97% for the diesel vans.", "98%"),
    ("A loaded electric van had an average range of 210 km on a full charge.", "210 km"),
]
ANSWER = [
    ("**Yes: the extra investment would pay for itself in a little over three years**.", "pay for itself"),
    ("In the pilot, the electric vans never ran out of charge on the road.", "28,400"),
]


def cited(request, sentences):
    return [f"{text.removesuffix('.')} [{source_with(request, words)}]." for text, words in sentences]


def scripted_model():
    model = ScriptedOffice([])
    sections = [section(title, query) | {"description": purpose} for title, query, purpose in SECTIONS]
    model.author.on("ReportPlan")(lambda request: {"title": "Electric vans for La Espiga", "sections": sections})
    for (title, *_), sentences in zip(SECTIONS, (COSTS, PILOT), strict=False):

        @model.author.on("Read", title)
        def read(request, sentences=sentences):
            return "\n".join(f"- {each}" for each in cited(request, sentences))

    @model.author.on("Write")
    def write(request):
        own = {"Answer": ANSWER, SECTIONS[0][0]: COSTS, SECTIONS[1][0]: PILOT}
        parts = [part.partition("\n\n") for part in f"\n\n{model.author.usual(request)}".split("\n\n## ")[1:]]
        return "\n\n".join(
            f"## {title}\n\n{' '.join(cited(request, own[title])) if title in own else usual}"
            for title, _, usual in parts
        )

    return model


class Demo:
    """`app` is set once the stand-in is served."""

    def __init__(self):
        self.model, self.app = scripted_model(), None

    def start_report(self, approve):
        upload = store_upload(self.app, [(file.name, file.read_bytes()) for file in sorted(DOCUMENTS.iterdir())])
        return self.app.research(TOPIC, docs=[upload], approve=approve).run

    def oven_is_late(self):
        """Gives the request that the model is now ready to answer."""
        self.model.replies = [
            ToolCall("task_edit", {"task": "Install the deck oven", "days": 5}),
            "With five days for the oven, the work that waits for it moves too.",
        ]
        return "“Install the deck oven” will take five days."
