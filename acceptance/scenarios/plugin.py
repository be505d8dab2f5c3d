"""One plugin that uses every feature, loaded by Claude Code itself and then through lwc."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..machine import Failure, Machine
from ..model import Call, Json, strings
from ..offered import offered_parts
from ..trial import Trial

NAME = "kit"
TONE = "calm & it's $low"
ROOT = "${CLAUDE_PLUGIN_ROOT}"
NATIVE_TOOL = f"mcp__plugin_{NAME}_db__count"

#: Logs its label, its further arguments and its variables. It also reads a file through the root.
LOG = """#!/bin/sh
cat > /dev/null
root=$(cat "$CLAUDE_PLUGIN_ROOT/notes/mark.md")
[ -d "$CLAUDE_PLUGIN_DATA" ] && data=folder
echo "$*|root=$root|data=$data|project=$CLAUDE_PROJECT_DIR|tone=$CLAUDE_PLUGIN_OPTION_TONE" >> "$HOME/hooks.log"
"""

#: A server with one tool, whose answer shows how the server was started.
SERVER = """const { existsSync } = require("node:fs");
const { TONE, CLAUDE_PLUGIN_ROOT, CLAUDE_PLUGIN_DATA, CLAUDE_PROJECT_DIR } = process.env;
const folders = [existsSync(`${CLAUDE_PLUGIN_ROOT}/server.js`), Boolean(CLAUDE_PLUGIN_DATA)];
const text = `Counted: ${[TONE, process.argv[2], CLAUDE_PROJECT_DIR, ...folders].join("|")}`;
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: "db", version: "1" };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools: [{ name: "count", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text }] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
"""

GUIDE = f"""Use the Skill <{NAME}:polish> and the command <{NAME}:db:reset>.
Start the subagent <{NAME}:digger>, and call the tool <{NATIVE_TOOL}>.
Read <{ROOT}/notes/mark.md>, <${{CLAUDE_SKILL_DIR}}/own.md> and [the list](../../notes/list.md).
Your tone is: ${{user_config.tone}}.
"""


def _document(name: str, body: str, more: str = "") -> str:
    return f"---\nname: {name}\ndescription: The part {name} of the kit.\n{more}---\n{body}\n"


def _group(label: str, matcher: str = "", **keys: object) -> Json:
    entry = {"type": "command", "command": f'"{ROOT}/log.sh" {label}', **keys}
    return {"matcher": matcher, "hooks": [entry]}


HOOKS = {
    "SessionStart": [_group("start", "startup")],
    "UserPromptSubmit": [
        _group("", command=f"{ROOT}/log.sh", args=["exec", "a $b", "${user_config.tone}"]),
        _group("background", "", **{"async": True}),
    ],
    "PreToolUse": [
        _group("own-server", f"mcp__plugin_{NAME}_db__.*"),
        _group("if-push", "Bash", **{"if": "Bash(git push *)"}),
        _group("if-never", "Bash", **{"if": "Bash(git tag *)"}),
        _group("lookahead", "^(?!Bash|Read|Skill|mcp)A"),
    ],
    "SubagentStop": [_group("subagent", f"^{NAME}:digger$")],
    "Stop": [_group("stop")],
    "SessionEnd": [_group("end", timeout=30)],
}
LABELS = {
    "start",
    "exec",
    "background",
    "own-server",
    "if-push",
    "lookahead",
    "subagent",
    "stop",
    "end",
}

FILES = {
    ".claude-plugin/plugin.json": json.dumps(
        {
            "name": NAME,
            "commands": ["./commands/", "./more/ship.md"],
            "agents": ["./team/digger.md"],
            "userConfig": {"tone": {"type": "string", "title": "Tone", "description": "A tone."}},
        }
    ),
    ".mcp.json": json.dumps(
        {
            "mcpServers": {
                "db": {
                    "command": "node",
                    "args": [f"{ROOT}/server.js", "${CLAUDE_PROJECT_DIR}"],
                    "env": {"TONE": "${user_config.tone}"},
                }
            }
        }
    ),
    "hooks/hooks.json": json.dumps({"hooks": HOOKS}),
    "log.sh": LOG,
    "server.js": SERVER,
    "notes/mark.md": "Mark of the root.",
    "notes/list.md": "Mark of the list.",
    "skills/guide/SKILL.md": _document("guide", GUIDE),
    "skills/guide/own.md": "Mark of the folder.",
    "skills/polish/SKILL.md": _document("polish", "Mark of the Skill."),
    "commands/db/reset.md": "---\ndescription: Resets.\n---\nMark of the command.\n",
    "more/ship.md": "---\ndescription: Ships.\n---\nShip.\n",
    "workflows/main.js": "export const meta = { name: 'sweep', description: 'Sweeps.' }\nreturn 1\n",
    "team/digger.md": _document("digger", "Mark of the subagent.", f"tools: Read, {NATIVE_TOOL}\n"),
    "agents/draft.md": _document("draft", "No host loads this, as `agents` names another."),
}
MARKS = [f"Mark of the {it}." for it in ("root", "list", "folder", "Skill", "command", "subagent")]


@dataclass(frozen=True)
class Seen:
    """Without the plugin's prefix, so that both ways of loading it must give the same."""

    parts: set[str]
    subagents_tools: set[str]
    servers_answer: set[str]
    hooks: list[str]


def _without_prefix(name: str) -> str:
    return name.replace(f"{NAME}:", "").replace(f"plugin_{NAME}_", "")


def _calls_from(guide: str, project: Path) -> list[Call]:
    """A call for each name and path in the text of the Skill `guide`, as the model got it."""
    skill, command, subagent, tool, *files = re.findall(r"<([^<>]+)>", guide)
    folder = re.findall(r"Base directory for this skill: (.+)", guide)[0]
    files.append(f"{folder}/{re.findall(r'[]][(](.+)[)]', guide)[0]}")
    task = {"subagent_type": subagent, "description": "Dig", "prompt": "Dig."}
    return [
        ("Skill", {"skill": skill}),
        ("Skill", {"skill": command}),
        ("Agent", task | {"run_in_background": False}),
        (tool, {}),
        *(("Read", {"file_path": str(project / file)}) for file in files),
        ("Bash", {"command": "git push nowhere"}),
    ]


def _session(trial: Trial, guide_name: str, options: list[str]) -> Seen:
    machine, model = trial.machine, trial.model
    (machine.home / "hooks.log").unlink(missing_ok=True)
    model.requests.clear()
    model.script = [("Skill", {"skill": guide_name})]

    def follow_the_guide() -> None:
        guides = [text for text in strings(model.requests[-1]) if "Start the subagent <" in text]
        if guides and len(model.script) == 1:
            model.script += _calls_from(guides[0], machine.project)

    model.before_answering = follow_the_guide
    allowed = f"Bash,Read,Skill,Agent,{NATIVE_TOOL},{_without_prefix(NATIVE_TOOL)}"
    machine.run(*trial.host.prompt("Go."), *options, "--allowedTools", allowed)
    machine.write(
        machine.root / f"requests-{guide_name}.json", json.dumps(model.requests, indent=1)
    )
    texts = list(strings(model.requests))
    if missing := [it for it in (*MARKS, f"tone is: {TONE}.") if not any(it in t for t in texts)]:
        raise Failure(f"with {guide_name}, the model never got {missing}")
    subagents = [it for it in model.requests if "Mark of the subagent" in json.dumps(it["system"])]
    return Seen(
        parts={_without_prefix(f"{it.kind} {it.name}") for it in offered_parts(model.requests)},
        subagents_tools={_without_prefix(tool["name"]) for tool in subagents[0]["tools"]},
        servers_answer={text for text in texts if text.startswith("Counted: ")},
        hooks=sorted((machine.home / "hooks.log").read_text().splitlines()),
    )


def _write_plugin(machine: Machine, folder: Path) -> None:
    for path, text in FILES.items():
        machine.write(folder / path, text)
    (folder / "log.sh").chmod(0o755)
    for command in ("init --quiet", "add --all", "commit --quiet --message One"):
        machine.run("git", "-C", str(folder), *command.split())
    address = f"https://git.example/{NAME}"
    machine.run("git", "config", "--global", f"url.file://{folder}.insteadOf", address)


def is_the_same_through_lwc(trial: Trial) -> str:
    machine, folder = trial.machine, trial.machine.root / NAME
    machine.variables["ENABLE_TOOL_SEARCH"] = "false"
    _write_plugin(machine, folder)
    trial.host.trust(machine)
    settings = {"pluginConfigs": {f"{NAME}@inline": {"options": {"tone": TONE}}}}
    options = ["--plugin-dir", str(folder), "--settings", json.dumps(settings)]
    native = _session(trial, f"{NAME}:guide", options)
    if (fired := {re.split("[ |]", line)[0] for line in native.hooks}) != LABELS:
        raise Failure(f"natively, the hooks {sorted(fired ^ LABELS)} did not do as expected")

    given = ["--host", "claude", "--allow", "hooks,servers", "--option", f"tone={TONE}"]
    machine.write(machine.project / ".lwc/agents.toml", "hosts = []\nlwc = false\n")
    machine.lwc("agent", "add", f"https://git.example/{NAME}", *given)
    shutil.rmtree(folder)
    trial.host.trust(machine)
    through_lwc = _session(trial, "guide", [])
    for field, wanted in vars(native).items():
        if (found := getattr(through_lwc, field)) != wanted or not wanted:
            raise Failure(f"{field} differ: {sorted(set(found) ^ set(wanted))}, of {wanted}")
    return f"the same {len(native.parts)} parts and {len(native.hooks)} runs of hooks"
