from rumbo.operations.activity_wording import activity
from rumbo.tools.declared import declared_tools


def test_each_of_rumbos_own_tools_is_told_in_words_and_another_servers_by_its_name():
    unworded = [tool.name for tool in declared_tools(False) if activity(tool.name, "").en.startswith("using ")]

    assert unworded == []
    assert activity("task_add", "Pintar\nla sala").es == "añadiendo la tarea «Pintar la sala»"
    assert activity("mcp__wiki__find_page", "").en == "using wiki: find page"
