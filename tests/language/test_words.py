import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.language.words import detect_language, terms, words


@pytest.mark.parametrize(
    "forms",
    [
        "información informacion INFORMACIONES",
        "llegó llegaron llega llegará",
        "comió comer comía comieron",
        "interés intereses",
        "luz luces",
        "imagen imágenes",
        "año años",
        "tecnología tecnológicos",
    ],
)
def test_forms_of_a_spanish_word_share_a_stem(forms):
    assert len(set(terms(forms, "es"))) == 1


def test_different_spanish_words_keep_different_stems():
    assert len(set(terms("mes mesas ley leer tren tres país pan", "es"))) >= 7


@given(st.text("aeiouñáéíóúüÁÑ ,", max_size=30))
def test_words_do_not_depend_on_case_or_on_how_accents_are_encoded(text):
    assert words(unicodedata.normalize("NFD", text.upper())) == words(text)


@pytest.mark.parametrize(
    ("text", "language"), [("¿Cuánto cuesta?", "es"), ("What is the cost?", "en"), ("Tesla 2024", None)]
)
def test_language_is_told_only_when_it_shows(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    "forms", ["ahorrar ahorraría ahorrarían", "decidir decidirá decidiría", "necesario necesarias"]
)
def test_a_conditional_goes_with_its_verb_and_an_adjective_with_its_twin(forms):
    assert len(set(terms(forms, "es"))) == 1
