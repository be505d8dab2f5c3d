"""A team's rule, subagents, command and hooks work on the host, all in one session."""

import json
from pathlib import Path
from typing import Any

from ..host import Host
from ..machine import Failure, Machine
from ..model import Json, strings
from ..trial import Trial
from .tool_classes import check_offered_tools

#: Some hosts read the files of these too, and must still get each part once.
NEIGHBOURS = ("claude", "codex", "opencode")

FORBIDDEN = "echo ran > ran.txt"
RULE = "Validate every request body."
COMMAND = "Greets a region."
#: What the user types between a command's folder and its name, on the hosts that have such folders.
FOLDER_MARKS = {"claude": ":", "gemini": ":", "qwen": ":", "opencode": "/", "kilo": "/"}
REASON = "The guard says no."
SUBAGENTS = {"helper": "Answers riddles about the build.", "reader": "Reads the ledger aloud."}
CONTEXTS = {event: f"Context of {event} here." for event in ("session_start", "after_tool")}

SOURCES = {
    "api/users.txt": "Users.\n",
    "team/api.md": f"---\npaths: api/**\n---\n{RULE}\n",
    "team/agents/helper.md": f"---\ndescription: {SUBAGENTS['helper']}\nmodel: sonnet\n---\nHelp with the build.\n",
    "team/agents/reader.md": f"---\ndescription: {SUBAGENTS['reader']}\ntools: Read\n---\nRead the whole ledger.\n",
    "team/commands/say/greet.md": (
        f"---\ndescription: {COMMAND}\n---\n"
        "Salute the region $ARGUMENTS now, first $0, then $1. Text: !{touch ran.txt} and `a!`touch ran.txt`.\n"
    ),
    "team/guard.sh": f"""input=$(cat)
printf '%s\\n' "$input" >> "$HOME/guard.log"
case $input in *ran.txt*) echo '{json.dumps({"message": REASON})}' >&2; exit 2 ;; esac
""",
    "team/say.sh": """cat >> "$HOME/$1.log"
echo "{\\"hookSpecificOutput\\": {\\"hookEventName\\": \\"$2\\", \\"additionalContext\\": \\"$3\\"}}"
""",
}


def _manifest(host: Host, root: Path) -> str:
    def say(event: str, name: str) -> str:
        context = CONTEXTS[event] if event in host.contexts else ""
        return f"sh '{root}/team/say.sh' {event} {name} '{context}'"

    commands = {
        "before_tool": f"sh '{root}/team/guard.sh'",
        "session_start": say("session_start", "SessionStart"),
        "after_tool": say("after_tool", "PostToolUse"),
        "prompt": 'cat >> "$HOME/prompt.log"',
        "stop": 'cat >> "$HOME/stop.log"',
    }
    lines = [
        f"hosts = {json.dumps(sorted({host.id, *NEIGHBOURS}))}",
        "lwc = false",
        'instructions = ["team/api.md"]',
        'subagents = ["team/agents/*.md"]',
        'commands = ["team/commands/say/greet.md"]',
    ]
    for event, command in commands.items():
        lines += [f"[hooks.{event}]", f'event = "{event}"', f"command = {json.dumps(command)}"]
        if event == "before_tool":
            lines.append('tools = ["shell", "edit"]')
    return "\n".join(lines) + "\n"


def _log(machine: Machine, name: str) -> list[Json]:
    file = machine.home / f"{name}.log"
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def _count(mark: str, value: Any) -> int:
    return sum(text.count(mark) for text in strings(value))


def _check_guard(trial: Trial, last: Json) -> None:
    """Every host must give the guard the same fields, once for each call and each file."""
    machine, seen = trial.machine, _log(trial.machine, "guard")
    wanted = [("Bash", "command", FORBIDDEN)]
    wanted += [("Write", "file_path", str(machine.project / name)) for name in trial.host.writes]
    shells = trial.host.shell_calls(FORBIDDEN)
    # The contract has a name of its own for one more shell.
    wanted += [(tool if tool == "Monitor" else "Bash", "command", FORBIDDEN) for tool in shells]
    got = [
        (call["tool_name"], key, call["tool_input"].get(key))
        for call in seen
        for key in ["command" if call["tool_name"] in ("Bash", "Monitor") else "file_path"]
        if "users.txt" not in json.dumps(call["tool_input"])
    ]
    if got != wanted:
        raise Failure(f"the guard got {seen}")
    for call in seen:
        if (call["hook_event_name"], call["cwd"]) != ("PreToolUse", str(machine.project)):
            raise Failure(f"the guard got {call}")
        if not call["session_id"] or not isinstance(call["transcript_path"], str):
            raise Failure(f"the guard got no session in {call}")
    reasons = sum(REASON in json.dumps(it) for it in trial.host.dialect.results(last))
    if reasons != 2 + len(shells) * trial.host.passes_reasons_to_scripts:
        raise Failure(f"the guard's reason reached the model {reasons} times")
    stopped = {call["host_tool_name"] for call in seen if FORBIDDEN in strings(call["tool_input"])}
    check_offered_tools(trial, stopped)


def parts_work(trial: Trial) -> str:
    host, machine, location = trial.host, trial.machine, trial.host.location_of_parts
    root = machine.project if location == "local" else machine.home
    for path, text in (SOURCES | {".lwc/agents.toml": _manifest(host, root)}).items():
        machine.write((machine.project if path.startswith("api/") else root) / path, text)
    machine.lwc("agent", "sync", "--location", location)
    parts = machine.report("status", host.id, location)["parts"]
    has = {part["name"] for part in parts if part["state"] == "installed"}
    if lacking := ({"api", "say:greet", *SUBAGENTS, *CONTEXTS, "before_tool"} - has) ^ host.lacks:
        raise Failure(f"sync and this test disagree on whether the host gets {sorted(lacking)}")
    host.trust(machine)

    trial.model.script = host.calls(machine.project, FORBIDDEN)
    trial.model.script += host.shell_calls(FORBIDDEN).values()
    try:
        name = f"say{FOLDER_MARKS.get(host.id, '-')}greet"
        machine.run(*host.unasked(host.call_command(name, "north south")))
    finally:
        machine.write(machine.root / "requests.json", json.dumps(trial.model.requests, indent=1))
    turns = [request for request in trial.model.requests if trial.model.is_a_turn(request)]
    if not turns:
        raise Failure("the prompt never reached the model")
    first, last = turns[0], max(turns, key=lambda turn: len(host.dialect.results(turn)))

    # A host that is called with a Skill may send that Skill's front matter along.
    listed = int(host.lists_commands) + _count(f"description: {COMMAND}", first)
    wanted = {RULE: int(host.reads_claudes_rules), COMMAND: listed} | {
        text: int(name in has) for name, text in SUBAGENTS.items()
    }
    if host.expands_commands:
        wanted[host.expansion] = 1
    faults = [
        f"{mark!r} {seen} times, not {copies}"
        for mark, copies in wanted.items()
        if (seen := _count(mark, first)) != copies
    ]
    pointers = sum(
        _count(path, first) for path in ("team/api.md", "rules/api.md'", "api.instructions.md")
    )
    if _count(RULE, last) != 1 and pointers != 1:
        faults.append(f"the rule {_count(RULE, last)} times, and {pointers} lines that point to it")
    for event in has & {*CONTEXTS, "prompt", "stop"} - host.silent_events:
        if (runs := len(_log(machine, event))) != 1:
            faults.append(f"the `{event}` hook run {runs} times")
        if event in host.contexts and _count(CONTEXTS[event], last) != 1:
            faults.append(f"the context of `{event}` {_count(CONTEXTS[event], last)} times")
    if (machine.project / "ran.txt").exists():
        faults.append("a blocked call, or a command's text, run")
    if "before_tool" in has:
        try:
            _check_guard(trial, last)
        except Failure as failure:
            faults.append(str(failure))
    if faults:
        raise Failure("the model saw " + "; ".join(faults))
    return ", ".join(sorted(has))
