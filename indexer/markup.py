"""The main text of an HTML page, block by block."""

from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser


@dataclass(frozen=True)
class Page:
    title: str
    blocks: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.blocks)


def extract_text(html: str) -> Page:
    tree = LexborHTMLParser(html)
    title = tree.css_first("head > title")
    tree.strip_tags(["script", "style", "nav", "footer"])
    lines = tree.body.text(separator="\n").split("\n") if tree.body else []
    blocks = [" ".join(line.split()) for line in lines if line.strip()]
    return Page(" ".join(title.text().split()) if title else "", blocks)
