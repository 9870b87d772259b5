"""The five workflow patterns. Each makes a `Block` out of plain functions and other blocks."""

from rumbo.workflows.patterns.block import Block, Step, named
from rumbo.workflows.patterns.builders import Tally, chain, gate, orchestrate, parallel, refine, route, vote

__all__ = ["Block", "Step", "Tally", "chain", "gate", "named", "orchestrate", "parallel", "refine", "route", "vote"]
