"""A LangGraph graph as lines for a terminal, or as Mermaid."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from langgraph.graph import StateGraph

START, END = "START", "END"

_ENDS = {"__start__": START, "__end__": END}
# By the sides that a line leaves through: up, down, left, right.
_JOINTS = {"lr": "─", "du": "│", "dl": "╮", "lu": "╯", "dlu": "┤", "dlr": "┬", "lru": "┴", "dlru": "│"}


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    label: str = ""


def edges_of(graph: "StateGraph[Any]") -> list[Edge]:
    return [
        Edge(_ENDS.get(each.source, each.source), _ENDS.get(each.target, each.target), str(each.data or ""))
        for each in graph.compile().get_graph().edges
    ]


def opened(outer: Sequence[Edge], node: str, inner: Sequence[Edge]) -> list[Edge]:
    """The outer graph, with the graph that one of its nodes runs in that node's place."""
    ways_in = [edge for edge in outer if edge.target == node]
    ways_out = [edge for edge in outer if edge.source == node]
    edges = [edge for edge in outer if node not in (edge.source, edge.target)]
    for edge in inner:
        sources = ways_in if edge.source == START else [Edge(f"{node}.{edge.source}", node)]
        targets = ways_out if edge.target == END else [Edge(node, f"{node}.{edge.target}")]
        edges += [Edge(a.source, b.target, a.label or edge.label or b.label) for a in sources for b in targets]
    return edges


def in_order(edges: Sequence[Edge]) -> tuple[tuple[str, ...], tuple[Edge, ...]]:
    """The nodes and the edges, with each node after those that lead to it, but for loops."""
    to_end = {END: 0}
    for distance in range(1, len(edges)):
        to_end = {edge.source: distance for edge in edges if edge.target in to_end} | to_end
    finished: list[str] = [END]
    seen = {END}

    def visit(node: str) -> None:
        seen.add(node)
        # What is visited first comes last: so the way nearest to the end.
        for edge in sorted((e for e in reversed(edges) if e.source == node), key=lambda e: to_end.get(e.target, 0)):
            if edge.target not in seen:
                visit(edge.target)
        finished.append(node)

    visit(START)
    nodes = tuple(reversed(finished))
    return nodes, tuple(sorted(edges, key=lambda edge: (nodes.index(edge.source), nodes.index(edge.target))))


def as_mermaid(nodes: Sequence[str], edges: Sequence[Edge]) -> str:
    ids = {node: re.sub(r"\W", "_", node) + "_" * (node.lower() == "end") for node in nodes}
    lines = [f'{ids[node]}(["{node}"])' if node in (START, END) else f'{ids[node]}["{node}"]' for node in nodes]
    for edge in edges:
        label = f'|"{edge.label}"|' if edge.label else ""
        lines.append(f"{ids[edge.source]} -->{label} {ids[edge.target]}")
    return "\n    ".join(["flowchart TD", *lines])


def as_text(nodes: Sequence[str], edges: Sequence[Edge]) -> str:
    """Nodes go down the page. An edge to any node but the next goes round by the right."""
    lines: list[str] = []
    arrivals: dict[str, int] = {}
    departures: dict[str, list[int]] = defaultdict(list)
    for node, following in zip(nodes, [*nodes[1:], None], strict=True):
        arrivals[node] = len(lines)
        lines.append(node)
        exits = [edge for edge in edges if edge.source == node]
        onward = next((edge for edge in exits if edge.target == following), None)
        aside = [edge for edge in exits if edge is not onward]
        for edge in aside:
            departures[edge.target].append(len(lines))
            lines.append(("  ├─" if onward or edge is not aside[-1] else "  ╰─") + f" {edge.label} " * bool(edge.label))
        lines.append(f"  ▼ {onward.label}".rstrip() if onward else "")
    for target in departures:
        lines[arrivals[target]] += " ◀"
    return "\n".join(_with_arcs(lines, [[arrivals[target], *rows] for target, rows in departures.items()])).rstrip()


def _with_arcs(lines: Sequence[str], arcs: Sequence[Sequence[int]]) -> list[str]:
    """Joins the ends of each arc's lines, the shortest arcs innermost."""
    sides: dict[tuple[int, int], set[str]] = defaultdict(set)
    margin = max(map(len, lines)) + 1
    for rows in sorted(arcs, key=lambda rows: max(rows) - min(rows)):
        span = range(min(rows), max(rows) + 1)
        column = max((column + 3 for row, column in sides if row in span), default=margin)
        for row in span:
            sides[row, column] |= {side for side, has in (("u", row > span[0]), ("d", row < span[-1])) if has}
        for row in rows:
            sides[row, column].add("l")
            for between in range(len(lines[row]), column):
                sides[row, between] |= {"l", "r"}
    width = max((column + 1 for _, column in sides), default=0)
    return [
        (line + "".join(_JOINTS.get("".join(sorted(sides[row, x])), " ") for x in range(len(line), width))).rstrip()
        for row, line in enumerate(lines)
    ]
