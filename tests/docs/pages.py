"""The manual's pages, parsed."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Page:
    path: Path

    def __str__(self):
        return self.path.relative_to(ROOT).as_posix()

    @cached_property
    def text(self):
        return self.path.read_text(encoding="utf-8")

    @cached_property
    def _blocks(self):
        return MarkdownIt().enable("table").parse(self.text)

    @property
    def _spans(self):
        return [span for block in self._blocks for span in block.children or ()]

    @property
    def examples(self):
        """In order, ("python", a block) and ("shell", a line that starts with `tagseg`)."""
        found = []
        for block in self._blocks:
            if block.info == "python":
                found.append(("python", block.content))
            elif block.type in ("fence", "code_block"):
                lines = block.content.replace("\\\n", "").splitlines()
                found += [("shell", line) for line in lines if line.split()[:1] == ["tagseg"]]
        return found

    @property
    def mentions(self):
        """Commands in running text and headings, which may be outlines such as `tagseg open [FOLDER]`."""
        codes = [span.content for span in self._spans if span.type == "code_inline"]
        return [code for code in codes if code.startswith("tagseg ")]

    @property
    def links(self):
        targets = [span.attrs.get("href") or span.attrs.get("src") for span in self._spans]
        return [target for target in targets if target and ":" not in target]

    @property
    def anchors(self):
        """As GitHub makes them."""
        pairs = zip(self._blocks, self._blocks[1:], strict=False)
        titles = [text for opening, text in pairs if opening.type == "heading_open"]
        plain = ["".join(span.content for span in title.children).lower() for title in titles]
        return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in plain}


PAGES = [Page(path) for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])]
