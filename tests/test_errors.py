import pytest

from rumbo import Rumbo, RumboError


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (b'me = "Eva"\ncountry = ES\n', "hay un error en la línea 2, columna 11"),
        (b'me = "Eva', "el texto termina antes de tiempo"),
        (b'me = "Mar\xeda"', "no es texto UTF-8"),
        (b"me = " + b"[" * 5000, "tiene demasiados niveles de anidamiento"),
        (b'max_usd = "mucho"', "se esperaba un número (en max_usd)"),
    ],
    ids=["syntax", "cut short", "encoding", "nesting", "type"],
)
def test_what_a_parser_finds_wrong_is_said_in_spanish_too(tmp_path, config, cause):
    (tmp_path / "config.toml").write_bytes(config)
    with pytest.raises(RumboError) as refused:
        Rumbo(home=tmp_path)
    assert cause in refused.value.text.es
