import json

import pytest

from tests.project.fixtures import clock, team

__all__ = ["clock", "team"]


@pytest.fixture
def saved(tmp_path):
    def save(contents, name="project.json", encoding="utf-8"):
        text = contents if isinstance(contents, str) else json.dumps(contents, ensure_ascii=False)
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return save
