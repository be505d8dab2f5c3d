"""Every tool that a host offers its model is in lwc's tables, and each shell is behind a guard."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from ..machine import Failure
from ..model import Json, strings
from ..tools import REPOSITORY
from ..trial import Trial

#: The keys under which the vendors' APIs describe a tool's arguments.
SCHEMA_KEYS = ("input_schema", "parameters", "parametersJsonSchema", "format")
#: No host has this tool, so lwc must report it as one that it has not classed.
INVENTED = "tool_of_tomorrow"


def _listed_tools(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and "name" in value and any(key in value for key in SCHEMA_KEYS):
        yield value["name"]
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _listed_tools(child)


def _offered_tools(trial: Trial) -> set[str]:
    turns = [request for request in trial.model.requests if trial.model.is_a_turn(request)]
    offered = set(_listed_tools(turns))
    if pattern := trial.host.tools_in_text:
        found = [names for text in strings(turns) for names in re.findall(pattern, text)]
        if not found:
            raise Failure(f"no request names a tool in the form {pattern!r}")
        offered.update(" ".join(found).split())
    return {trial.host.name_in_hooks(tool) for tool in offered}


def _is_for_shell_guards(trial: Trial, tool: str, arguments: Json) -> bool:
    call = json.dumps({"tool_name": tool, "tool_input": arguments})
    guard = f"lwc agent hook --name team/probe --agent {trial.host.id} --event before_tool"
    line = f"echo {shlex.quote(call)} | {guard} --tool shell --run echo+SEEN+%3E%262%3Bexit+2"
    answer = trial.machine.run("sh", "-c", line, check=False)
    return "SEEN" in answer.stdout + answer.stderr


def check_offered_tools(trial: Trial, stopped: set[str]) -> None:
    """`stopped` are the tools whose real calls a guard for `shell` has just blocked."""
    shells: set[str] = set()
    unclassed: set[str] = set()
    for tool in _offered_tools(trial) | {INVENTED}:
        if _is_for_shell_guards(trial, tool, {"command": "true"}):
            # A tool that no table has is a shell only for as long as it has a command.
            (shells if _is_for_shell_guards(trial, tool, {}) else unclassed).add(tool)
    if unclassed != {INVENTED}:
        raise Failure(f"tools that the adapter has not classed: {sorted(unclassed ^ {INVENTED})}")
    unseen = trial.host.unseen_shells
    if untried := shells ^ (stopped | unseen):
        raise Failure(f"shells that no guard stopped, or that were not offered: {sorted(untried)}")
    manual = (REPOSITORY / "docs/parts.md").read_text(encoding="utf-8")
    if unnamed := [tool for tool in unseen if f"`{tool}`" not in manual]:
        raise Failure(f"shells that no hook sees, and that the manual does not name: {unnamed}")
