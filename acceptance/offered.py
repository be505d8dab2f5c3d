"""The Skills, commands, subagents and servers' tools that Claude Code offers to its model."""

import re

from .model import Json, strings

#: The words that open each of its lists. A command is offered as a Skill is.
LISTS = {"skill": "skills are available", "subagent": "agent types"}


def offered_parts(requests: list[Json]) -> set[str]:
    """Each as its kind and its name, such as `skill review`. The host's own are among them."""
    first = next(request for request in requests if request.get("tools"))
    parts = {f"tool {tool['name']}" for tool in first["tools"] if tool["name"].startswith("mcp__")}
    for text in strings(first):
        kind = None
        for line in text.splitlines():
            if line.endswith(":") and not line.startswith("- "):
                kind = next((kind for kind, words in LISTS.items() if words in line), kind)
            elif kind and (found := re.match(r"- (\S+?)(?::\s|:?$)", line)):
                parts.add(f"{kind} {found[1]}")
    return parts
