"""Every field that is marked `Plain`, so that a new one is tested as soon as it is declared."""

import pytest

from rumbo import Rumbo
from rumbo.project.records import PLAIN_FIELDS


@pytest.mark.parametrize("suffix", ["json", "csv", "xlsx"])
@pytest.mark.parametrize("field", PLAIN_FIELDS, ids=lambda field: field.name)
def test_a_plain_field_is_set_edited_exported_imported_and_cleared(app, tmp_path, field, suffix):
    choices = [value for value, _ in field.plain.choices]
    least = field.plain.limits[0] if field.plain.limits else 0
    first, second = choices[:2] or (("one", "two") if field.is_text else (least + 1, least + 2))
    assert getattr(app.add_task("Roof", **{field.name: first}).task, field.name) == first
    assert getattr(app.edit_task("Roof", **{field.name: second}).task, field.name) == second

    app.export_file(file := tmp_path / f"tasks.{suffix}")
    other = Rumbo(home=tmp_path / "other", database_url="")
    other.import_file(file)
    assert [getattr(task, field.name) for task in other.list_tasks()] == [second]

    if field.is_clearable:
        assert getattr(app.edit_task("Roof", clear=[field.name]).task, field.name) == field.default
