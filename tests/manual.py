"""The examples on a page of the manual."""

import re
import shlex


def examples(page):
    """In order, each Python block as text that keeps its line numbers, and each sdtlab command's words."""
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^```(python|console)\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL):
        language, body = block.groups()
        if language == "python":
            yield "\n" * text.count("\n", 0, block.start(2)) + body
        else:
            for line in re.findall(r"^\$ sdtlab(.*)", body.replace("\\\n", " "), flags=re.MULTILINE):
                yield shlex.split(line, comments=True)
