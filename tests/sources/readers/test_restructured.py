"""reStructuredText reads as the page that it renders to."""

PROPOSAL = """\
RFP: 12
Title: A new roof
Status: Accepted
Created: 04-Mar-2026

.. a comment
.. contents::

Costs
=====

It costs **5,000** |currency|, by the `survey`_ [#a]_ and :pep:`8`, over 10\\ :sup:`3` m.
Call :py:func:`~roof.build`, as :ref:`the guide <guide>` says.

.. |currency| replace:: euros
.. _survey: https://example.org/survey
.. [#a] Made in *March*.

3. Tiles
4. Beams

.. note:: Mind the ``gutter``.

.. versionchanged:: 2.0 Slate is
   allowed.

.. code-block:: python
   :emphasize-lines: 1

   build(roof)
"""


def test_markup_is_gone_and_the_header_names_the_document(read):
    document = read(PROPOSAL, "rfp.rst")
    assert (document.title, document.date, document.status) == ("RFP 12: A new roof", "2026-03-04", "Accepted")
    assert [(block.kind, block.text) for block in document.blocks[4:]] == [
        ("heading", "Costs"),
        (
            "paragraph",
            "It costs 5,000 euros, by the survey [^1] and PEP 8, over 10³ m. Call build(), as the guide says.",
        ),
        ("note", "[^1]: Made in March."),
        ("item", "3. Tiles"),
        ("item", "4. Beams"),
        ("paragraph", "Note: Mind the gutter."),
        ("paragraph", "Changed in version 2.0: Slate is allowed."),
        ("code", "build(roof)"),
    ]
    assert document.blocks[5].links[0].target == "https://example.org/survey"


def test_drawn_and_listed_tables_have_their_cells_under_their_headings(texts):
    drawn = (
        "+------+------+------+\n| Zone | Item | Cost |\n+======+======+======+\n| East | Van  | 5    |\n"
        "|      +------+------+\n|      | Car  | 7    |\n+------+------+------+\n"
    )
    assert texts(drawn, "a.rst") == ["Zone: East; Item: Van; Cost: 5", "Zone: East; Item: Car; Cost: 7"]
    listed = ".. list-table:: Fleet\n   :header-rows: 1\n\n   * - Item\n     - Cost\n   * - ``Van``\n     - 5\n"
    assert texts(listed, "a.rst") == ["Fleet", "Item: Van; Cost: 5"]


def test_faulty_markup_loses_no_words(texts):
    source = "Rent and costs\n=====\n\nAn *open mark.\n\n=== ===\nVan Car 7 and more\n===\n\n.. custom:: It is due.\n"
    found = " ".join(texts(source, "a.rst"))
    assert found.count("Rent and costs") == 1
    assert all(words in found for words in ("An *open mark.", "Van Car 7 and more", "Custom: It is due."))


def test_no_other_file_is_read(texts, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    source = f"Open.\n\n.. include:: {secret}\n\n.. csv-table::\n   :file: {secret}\n"
    assert "hidden" not in " ".join(texts(source, "a.rst"))
