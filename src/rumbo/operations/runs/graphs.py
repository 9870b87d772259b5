"""Drawing the built-in graphs, from the code that runs them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from rumbo.operations.core.declaration import About, Effect, operation
from rumbo.operations.core.signature import require_one_of
from rumbo.operations.core.workspace import Workspace
from rumbo.workflows.shared.drawing import Edge, as_mermaid, as_text, in_order


@dataclass(frozen=True)
class Drawing:
    """`text` is in the format that was asked for."""

    name: str
    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    text: str
    mermaid: str


@operation(
    "graph",
    Effect.READS,
    "Draw a built-in graph or a workflow pattern, from the code that runs it.",
    "Dibuja un grafo de Rumbo o un patrón de flujo, a partir del código que lo ejecuta.",
    role="member",
)
def graph(
    workspace: Workspace,
    name: Annotated[
        str,
        About(
            "research, section, plan, batch, item, assistant, chain, route, parallel, vote, orchestrate, refine",
            "research, section, plan, batch, item, assistant, chain, route, parallel, vote, orchestrate, refine",
        ),
    ],
    *,
    format: Annotated[
        Literal["text", "mermaid"], About("For a terminal, or as Mermaid", "Para la terminal o en Mermaid")
    ] = "text",
) -> Drawing:
    from rumbo.workflows.built_in import GRAPHS

    graphs = GRAPHS | {"assistant": workspace.registry.assistant_edges}
    require_one_of("NAME", name, list(graphs))
    require_one_of("format", format, ["text", "mermaid"])
    nodes, edges = in_order(graphs[name]())
    mermaid = as_mermaid(nodes, edges)
    return Drawing(name, nodes, edges, mermaid if format == "mermaid" else as_text(nodes, edges), mermaid)
