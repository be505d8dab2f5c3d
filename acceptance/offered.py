"""The Skills, commands, subagents and servers' tools that Claude Code offers to its model."""

import re
from typing import NamedTuple

from .model import Json, strings

#: The words that open each of its lists. A command and a workflow are offered as a Skill is.
LISTS = {"skill": "skills are available", "subagent": "agent types"}
ITEM = re.compile(r"- (.+?)(?::\s+(.*?)(?: \(Tools: .*)?|:?)")


class Offer(NamedTuple):
    kind: str
    name: str
    #: The first line of its description.
    words: str


def offered_parts(requests: list[Json]) -> set[Offer]:
    """The host's own are among them."""
    first = next(request for request in requests if request.get("tools"))
    tools = (tool["name"] for tool in first["tools"])
    parts = {Offer("tool", name, "") for name in tools if name.startswith("mcp__")}
    for text in strings(first):
        kind = None
        for line in text.splitlines():
            if line.endswith(":") and not line.startswith("- "):
                kind = next((kind for kind, words in LISTS.items() if words in line), kind)
            elif kind and (found := ITEM.fullmatch(line)):
                # A Skill's second name follows its first in brackets.
                name = found[1].split(" (")[0] if kind == "skill" else found[1]
                parts.add(Offer(kind, name, found[2] or ""))
    return parts
