"""Build your own workflow from the five patterns, and run it with Rumbo's budgets, trace, approval and resume."""

from rumbo.operations.runs.user_workflows import WorkflowRun, run_workflow
from rumbo.workflows.patterns import Block, Tally, chain, gate, named, orchestrate, parallel, refine, route, vote
from rumbo.workflows.patterns.flow import Decision, Flow

__all__ = [
    "Block",
    "Decision",
    "Flow",
    "Tally",
    "WorkflowRun",
    "chain",
    "gate",
    "named",
    "orchestrate",
    "parallel",
    "refine",
    "route",
    "run_workflow",
    "vote",
]
