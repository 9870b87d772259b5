"""One grammar for both languages. Importing its modules registers their rules with the parser."""

from rumbo.language.dates.grammar import amounts, clocks, days, phrases, ranges

__all__ = ["amounts", "clocks", "days", "phrases", "ranges"]
