"""The arguments of the `calculate` tool, as a model writes them."""

from pydantic import BaseModel, Field


class InputRequest(BaseModel):
    """A figure, a row of figures (`values` with `keys`), or a table's whole `column`."""

    name: str = Field(description="snake_case, specific enough to stay unique: acme_revenue_2024, not revenue.")
    label: str = Field(
        default="", description="What it is, for the reader, in the report's language: whose, what and when."
    )
    value: float | str | None = Field(
        default=None,
        description="The number as printed, never rescaled, with a decimal point: 5687 for 5,687 in a table in "
        "millions, 1286.07 for 1.286,07, 3 for 3%, -709 for (709).",
    )
    values: list[float | str] = Field(default=[], description="In place of `value`: one number for each of `keys`.")
    keys: list[str] = Field(
        default=[],
        description="The years, items or scenarios of `values`, as the reader will see them, never abbreviated. "
        '["2023", "60 days"] makes NAME_2023 and NAME_60_days.',
    )
    column: str = Field(
        default="",
        description="In place of `value`: the heading of a column of the source's table. Takes all its figures but "
        "totals and subtotals, for sum(NAME), average, median, min, max or count.",
    )
    unit: str = Field(
        default="",
        description='With the scale that it is printed in: "USD million", "EUR per hour", "%", "days", or none. '
        "Any other word is in the report's language.",
    )
    source: str = Field(
        description='The id of the passage that prints it ("p12"; for `values`, one or several: "p12 p40"), '
        '"user" if the user gave it, or "assumption".'
    )
    reason: str = Field(default="", description="For an assumption: why this value. The reader sees it.")


class FormulaRequest(BaseModel):
    name: str = Field(description="snake_case. The text cites the result by it.")
    label: str = Field(default="", description="What the result is, for the reader, in the report's language.")
    formula: str = Field(
        description="+ - * / ^ ( ), sum, average, median, min, max, count, abs, round, ceil, floor and sqrt, over the "
        "names of inputs and calculations of this or an earlier call. The only bare numbers are ordinary constants "
        "(1, 12, 52, 365); any other figure is an input. Code converts scales and percentages: write "
        "cost * (1 + rate) with rate in %, and a / b for a result in %."
    )
    unit: str = Field(
        default="", description='The unit and scale that you want the result in: "USD million", "%", "days".'
    )
    keys: list[str] = Field(
        default=[],
        description="A formula that names a row of figures is worked out for each of its keys: payables / costs * 365 "
        "named dpo makes dpo_2023 and dpo_2024. Give `keys` only to choose some of them.",
    )


class Calculate(BaseModel):
    """Works out figures exactly, and checks that each input is where you say. Put all that you need in one call.

    A name that is given again is replaced, and what used it is worked out again.
    """

    inputs: list[InputRequest] = []
    formulas: list[FormulaRequest] = []
