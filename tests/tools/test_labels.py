from rumbo import registry
from rumbo.tools.declared import declared_tools
from rumbo.tools.tool import activity


def test_each_of_rumbos_own_tools_is_told_in_words_and_another_servers_by_its_name():
    labels = {tool.name: tool.label for tool in declared_tools(registry, False)}

    assert [name for name, label in labels.items() if activity(name, label, "").en.startswith("using ")] == []
    assert activity("task_add", labels["task_add"], "Pintar\nla sala").es == "añadiendo la tarea «Pintar la sala»"
    assert activity("mcp__wiki__find_page", None, "").en == "using wiki: find page"
