"""Running a subagent on its brief. It spends its parent's budget, and works under its hooks and in its draft."""

from fnmatch import fnmatchcase
from functools import partial

from rumbo.assistant.agent_model import AgentModel, loop_warning, prompt, require_progress, require_turns_left
from rumbo.assistant.context import TurnContext
from rumbo.assistant.messages import ChatMessage, for_hooks, from_person, from_rumbo
from rumbo.assistant.subagents import DELEGATE
from rumbo.assistant.tool_execution import Agent, ToolExecutor
from rumbo.errors import RumboError
from rumbo.messages import Message
from rumbo.models.choice import usable_model
from rumbo.models.errors import BudgetReached
from rumbo.tools.tool import Call, Result
from rumbo.tools.toolbox import refusal

_LONGEST_REPORT = 3000
_ENDS_THE_TURN = ("interrupted", "stopped_by_hook")


def run_subagent(context: TurnContext, executor: ToolExecutor, call: Call) -> Result:
    """Its report, or an error result. Only what ends the whole turn is raised."""
    name = call.arguments["agent"]
    patterns = [pattern.replace(" ", "_") for pattern in context.subagents[name].tools]
    tools = [tool for tool in context.toolbox.tools if tool != DELEGATE and any(fnmatchcase(tool, p) for p in patterns)]
    try:
        report = _work(context, executor, Agent(name, tools, {"agent_id": call.id, "agent_type": name}), call)
        result = Result({"report": report[:_LONGEST_REPORT] + "…" * (len(report) > _LONGEST_REPORT)})
    except RumboError as error:
        if isinstance(error, BudgetReached) or error.code in _ENDS_THE_TURN:
            raise
        result = refusal(error)
    context.run.note(call.id, name, Message("finished", "ha terminado"))
    theirs = [entry for entry in context.tool_log.current() if entry.call.agent.get("agent_id") == call.id]
    changed = list({id_: None for entry in theirs for id_ in entry.touched})
    # The parent learns what was changed from the tool log, and not from the report.
    return Result(result.data | {"changed": changed}, result.is_error)


def _work(context: TurnContext, executor: ToolExecutor, agent: Agent, call: Call) -> str:
    subagent = context.subagents[agent.name]
    model = str(usable_model(subagent.model)) if subagent.model else None
    agent_model = AgentModel(context, agent, f"{subagent.instructions}\n\n{prompt('subagent')}", model)
    brief = from_person(call.arguments["brief"], context.environment_note())
    messages: list[ChatMessage] = context.tool_log.delegated.get(call.id) or [brief]
    sent_back = False
    while True:
        last = messages[-1]
        if last["role"] != "assistant":
            require_turns_left(messages, context.workspace.settings.max_turns)
            require_progress(messages)
            messages.append(agent_model.reply(messages))
        elif last["calls"]:
            messages += [*executor.execute(agent, last["calls"]), *loop_warning(messages)]
        else:
            verdict = context.fire(
                "SubagentStop",
                {"agent_transcript_path": partial(for_hooks, messages)},
                stop_hook_active=sent_back,
                last_assistant_message=last["content"],
                **agent.identity,
            )
            if not (more := verdict.blocked or verdict.context):
                return last["content"]
            messages.append(from_rumbo(more))
            sent_back = True
        context.tool_log.delegated.put({call.id: messages})
