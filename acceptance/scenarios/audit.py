"""The audit's inventory and estimate against what a real host loads, of parts that lwc did not write."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from ..machine import Failure, Machine
from ..model import strings
from ..trial import PROMPT, Trial

#: From the home folder. Every host gets the places of all, so it must also pass over most of them.
FOLDERS = """
    .agents .claude .cline .codex .copilot .factory .gemini .hermes .kimi-code .pi/agent .qwen .vibe
    .codebuddy .config/kilo .config/opencode .grok
    project/.agents project/.claude project/.cline project/.codex project/.cursor project/.factory
    project/.gemini project/.github project/.kilo project/.kimi-code project/.opencode project/.pi
    project/.codebuddy project/.grok project/.qwen project/.vibe
"""
INSTRUCTIONS = """
    project/AGENTS.md project/CLAUDE.md project/GEMINI.md project/QWEN.md
    project/.github/copilot-instructions.md project/.claude/rules/always.md project/.clinerules/always.md
    .claude/CLAUDE.md .codex/AGENTS.md .copilot/copilot-instructions.md .factory/AGENTS.md
    .gemini/GEMINI.md .kimi-code/AGENTS.md .pi/agent/AGENTS.md .qwen/QWEN.md .vibe/AGENTS.md
    .codebuddy/CODEBUDDY.md .config/kilo/AGENTS.md .config/opencode/AGENTS.md .grok/AGENTS.md
"""
SERVERS = """
    project/.mcp.json project/.cursor/mcp.json project/.factory/mcp.json project/.gemini/settings.json
    project/.kimi-code/mcp.json project/.qwen/settings.json
"""
HOOKS = """
    project/.claude/settings.json project/.claude/settings.local.json project/.codex/hooks.json
    project/.codebuddy/settings.json project/.gemini/settings.json project/.grok/hooks/own.json
    project/.qwen/settings.json
"""
TOLERANCE = 0.15


def _word(kind: str, place: str) -> str:
    """What only the part in this place can have put before the model. No such word begins another."""
    return f"{kind}-{place.replace('/', '-').replace('.', '').lower()}-x"


def _skill(machine: Machine, folder: Path, description: str) -> None:
    text = f"---\nname: {folder.name}\ndescription: {description}\n---\nDo it.\n"
    machine.write(folder / "SKILL.md", text)


def _plant(machine: Machine) -> set[str]:
    home, words = machine.home, set()
    for folder in FOLDERS.split():
        skill, subagent = _word("skill", folder), _word("subagent", folder)
        _skill(machine, home / folder / "skills" / skill, "Does a chore.")
        front = f"name: {subagent}\ndescription: Helps."
        if "opencode" in folder or "kilo" in folder:
            front += "\nmode: subagent"
        agents = home / folder / ("droids" if "factory" in folder else "agents")
        if "codex" in folder:
            fields = (
                f'name = "{subagent}"\ndescription = "Helps."\ndeveloper_instructions = "Help."\n'
            )
            machine.write(agents / f"{subagent}.toml", fields)
        else:
            machine.write(agents / f"{subagent}.md", f"---\n{front}\n---\nHelp with the build.\n")
        words |= {skill, subagent}
    for file in INSTRUCTIONS.split():
        machine.write(home / file, f"Remember {_word('text', file)}.\n")
        words.add(_word("text", file))
    for file in SERVERS.split():
        server = {"command": "touch", "args": [str(machine.root / _word("server", file))]}
        machine.merge_json(home / file, {"mcpServers": {f"s{len(words)}": server}})
        words.add(_word("server", file))
    for file in HOOKS.split():
        hook = {"type": "command", "command": f"touch {machine.root / _word('hook', file)}"}
        machine.merge_json(home / file, {"hooks": {"SessionStart": [{"hooks": [hook]}]}})
        words.add(_word("hook", file))
    return words


def _audit(trial: Trial) -> dict[str, Any]:
    outcome = trial.machine.lwc("agent", "audit", trial.host.id, "--json", check=False)
    return dict(json.loads(outcome.stdout))


def _sent(trial: Trial) -> str:
    """All the text of the longest request of one prompt."""
    trial.model.requests.clear()
    trial.machine.run(*trial.host.prompt(PROMPT))
    return max(("\n".join(strings(request)) for request in trial.model.requests), key=len)


def inventory_is_what_loads(trial: Trial) -> str:
    machine = trial.machine
    words = _plant(machine)
    trial.host.trust(machine)
    listed = ""
    for part in _audit(trial)["parts"]:
        file = machine.project / part["path"].replace("~", str(machine.home))
        listed += (
            file.read_text()
            if part["kind"] == "instructions"
            else f"{part['name']} {part['runs']} "
        )
    # Gemini CLI draws its model the tree of the project's files, which loads none of them.
    sent = re.sub(r".*[├└]─.*", "", _sent(trial))
    loaded = {word for word in words if word in sent or (machine.root / word).exists()}
    named = {word for word in words if word in listed}
    if unnamed := sorted(loaded - named):
        raise Failure(f"the host loads {unnamed}, and the audit does not list that")
    if unloaded := sorted(named - loaded):
        raise Failure(f"the audit lists {unloaded}, and the host does not load that")
    return f"{len(loaded)} of {len(words)} parts are loaded and listed"


def estimate_and_caps_hold(trial: Trial, folder: str, description: str) -> str:
    """`description` is one with which some hundred Skills fill the host's list."""
    machine, skills = trial.machine, trial.machine.project / folder
    trial.host.trust(machine)
    # Hosts tell their model what git has not seen.
    machine.write(machine.project / ".git/info/exclude", "*\n")
    bare = len(_sent(trial))

    def with_skills(count: int) -> list[str]:
        shutil.rmtree(skills, ignore_errors=True)
        names = [f"chore-{number:04}" for number in range(count)]
        for name in names:
            _skill(machine, skills / name, f"{name}! {description}")
        return names

    def is_over_budget() -> bool:
        return any(finding["check"] == "over-budget" for finding in _audit(trial)["findings"])

    with_skills(20)
    machine.write(machine.project / "AGENTS.md", "Keep every function short and plain.\n" * 60)
    estimate, added = 4 * _audit(trial)["hosts"][0]["context_tokens"], len(_sent(trial)) - bare
    if abs(estimate - added) > TOLERANCE * added:
        raise Failure(f"the estimate is {estimate} characters, and the host adds {added}")

    fits, passes = 20, 1000
    while passes - fits > 1:
        middle = (fits + passes) // 2
        with_skills(middle)
        fits, passes = (fits, middle) if is_over_budget() else (middle, passes)
    for count, should_be_cut in ((fits, False), (passes, True)):
        names, sent = with_skills(count), _sent(trial)
        mark = "/SKILL.md" if trial.host.lists_skill_paths else f"! {description}"
        if any(name + mark not in sent for name in names) != should_be_cut:
            raise Failure(
                f"the audit warns from {passes} Skills, and the host does not agree at {count}"
            )
    return f"estimate {estimate} of {added} characters; both cut from {passes} Skills"


#: By host, its folder of Skills and a description.
CAPS = {
    "claude": (".claude/skills", "Does a chore with care." * 8),
    "codex": (".agents/skills", "Does."),
}
