"""Runs open-deep-research in its own environment: python driver.py TOPIC MODEL SERVICES_URL > report.md"""

import asyncio
import sys
from functools import partial


async def research(topic, model, url):
    import legacy.utils
    from langgraph.checkpoint.memory import MemorySaver
    from langgraph.types import Command
    from legacy.graph import builder

    legacy.utils.AsyncTavilyClient = partial(legacy.utils.AsyncTavilyClient, api_base_url=url)
    models = {"planner_provider": "openai", "writer_provider": "openai", "planner_model": model, "writer_model": model}
    config = {"configurable": {"thread_id": "1", **models}}
    compiled = builder.compile(checkpointer=MemorySaver())
    await compiled.ainvoke({"topic": topic}, config)
    return (await compiled.ainvoke(Command(resume=True), config))["final_report"]


if __name__ == "__main__":
    print(asyncio.run(research(*sys.argv[1:])))
