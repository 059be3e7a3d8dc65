"""Cutting a document into contexts (Gabrilovich and Markovitch, section 3.4.1)."""

import re

from indexer import Analyzer

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")


def paragraphs(text: str) -> list[str]:
    return [each for each in _PARAGRAPH_BREAK.split(text) if each and not each.isspace()]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it. None crosses a paragraph break."""
    return Analyzer().sentence_spans(text)
