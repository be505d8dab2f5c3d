"""A host in a folder of a monorepo, with one person's parts, and with a whole machine's."""

import json
import shutil
from pathlib import Path

from ..isolation import read_only_etc, use_own_system_folders
from ..machine import Failure, Machine
from ..model import strings
from ..trial import PROMPT, Skill, Trial

#: Some hosts read the files of these too, and must still get each part once.
NEIGHBOURS = ("claude", "codex", "gemini")
FORBIDDEN = "echo ran > ran.txt"
GUARD = '[hooks.guard]\nevent = "before_tool"\ncommand = "sh parts/guard.sh"\n'


def _skill(owner: str) -> Skill:
    return Skill(f"{owner}-chores", f"Does the chores that are known as {owner}.")


def _rule(owner: str) -> str:
    return f"Mind the rule that is known as {owner}."


def write_parts(machine: Machine, folder: Path, owner: str) -> str:
    """Writes a Skill, instructions and the script of `GUARD`. Returns the manifest's lists."""
    name, description = _skill(owner)
    text = f"---\nname: {name}\ndescription: {description}\n---\nDo them.\n"
    machine.write(folder / "parts" / name / "SKILL.md", text)
    machine.write(folder / f"parts/{owner}.md", _rule(owner) + "\n")
    machine.write(folder / "parts/guard.sh", 'pwd >> "$HOME/guard.log"; echo No. >&2; exit 2\n')
    return f'skills = ["parts/{name}"]\ninstructions = ["parts/{owner}.md"]\n'


def session(trial: Trial, command: str | None) -> None:
    """One prompt, in which the model tries to run the command."""
    host, machine = trial.host, trial.machine
    trial.model.script = host.calls(machine.project, command)[:1] if command else []
    try:
        machine.run(*host.prompt(PROMPT), *host.approval)
    finally:
        machine.write(machine.root / "requests.json", json.dumps(trial.model.requests, indent=1))
    if command and not any(host.dialect.results(sent) for sent in trial.model.requests):
        raise Failure("the host never answered the model's call")


def expect_copies(trial: Trial, owner: str, *, skills: int, instructions: int) -> None:
    for mark, wanted in ((_skill(owner).mark(trial.host), skills), (_rule(owner), instructions)):
        requests = trial.model.requests
        seen = max(sum(text.count(mark) for text in strings(sent)) for sent in requests)
        if seen != wanted:
            raise Failure(f"the model saw {mark!r} {seen} times, not {wanted}")


def expect_guard(machine: Machine, folder: Path) -> None:
    log = machine.home / "guard.log"
    runs = log.read_text().splitlines() if log.exists() else []
    if runs != [str(folder)] or (machine.project / "ran.txt").exists():
        raise Failure(f"the guard should have stopped the call once in {folder}, and ran in {runs}")


def started_in_a_folder(trial: Trial) -> str:
    host, machine = trial.host, trial.machine
    root, folder = machine.project, machine.project / "teams/web"
    hosts = json.dumps(sorted({host.id, *NEIGHBOURS}))
    lists = write_parts(machine, root, "root")
    manifest = f'hosts = {hosts}\nlwc = false\nfolders = ["teams/*"]\n{lists}{GUARD}'
    machine.write(root / ".lwc/agents.toml", manifest)
    machine.write(folder / ".lwc/agents.toml", write_parts(machine, folder, "web"))
    machine.lwc("agent", "sync")
    host.trust(machine)
    machine.project = folder
    if not host.trusts_subfolders:
        host.trust(machine)
    has_guard = host.has_parts and host.location_of_parts == "local"
    session(trial, FORBIDDEN if has_guard else None)
    expect_copies(trial, "root", skills=int("root" in host.skills_in_a_folder), instructions=1)
    expect_copies(trial, "web", skills=int("web" in host.skills_in_a_folder), instructions=1)
    if has_guard:
        expect_guard(machine, root)
    return f"both instructions, the Skills of {host.skills_in_a_folder}, guard: {has_guard}"


def with_personal_parts(trial: Trial) -> str:
    host, machine = trial.host, trial.machine
    lists = write_parts(machine, machine.project, "team")
    machine.write(
        machine.project / ".lwc/agents.toml", f'hosts = ["{host.id}"]\nlwc = false\n{lists}'
    )
    machine.lwc("agent", "sync")
    mine = write_parts(machine, machine.project, "mine")
    machine.run("git", "add", "--all")
    machine.run("git", "commit", "--quiet", "--message=First")
    machine.write(machine.project / ".lwc/agents.local.toml", mine)
    machine.lwc("agent", "sync", "--location", "personal")
    if changes := machine.run("git", "status", "--porcelain").stdout:
        raise Failure(f"git sees {changes}")
    parts = machine.report("status", host.id, "personal")["parts"]
    has = {part["kind"] for part in parts if part["state"] == "installed"}
    host.trust(machine)
    session(trial, None)
    skills = int(bool(host.skills_in_a_folder))
    expect_copies(trial, "team", skills=skills, instructions=1)
    expect_copies(trial, "mine", skills=skills, instructions=int("instructions" in has))
    return f"the team's parts, and of the person's: {', '.join(sorted(has)) or 'none'}"


def _system_files(machine: Machine) -> dict[Path, bytes | None]:
    paths = (machine.root / "system").rglob("*")
    return {
        path: path.read_bytes() if path.is_file() else None
        for path in paths
        if "usr" not in path.parts
    }


def _switch_hooks_off(trial: Trial) -> None:
    machine = trial.machine
    for name, setting in trial.host.hook_switches.items():
        file = machine.home / name
        if isinstance(setting, str):
            machine.write(file, (file.read_text() if file.exists() else "") + setting)
        else:
            machine.merge_json(file, setting)


def under_a_machines_policy(trial: Trial) -> str:
    host, machine = trial.host, trial.machine
    use_own_system_folders(machine.root / "system")
    lwc = "/usr/local/bin/lwc"
    shutil.copy(machine.lwc_binary, lwc)
    hosts = f'hosts = ["{host.id}"]\nlwc = false\n'
    lists = write_parts(machine, Path("/etc/lwc"), "machine")
    policy = '[policy]\ndeny = ["Bash(git tag --force *)"]\n'
    machine.write(
        Path("/etc/lwc/agents.toml"), hosts + lists + _server(machine, "machines") + policy
    )
    before = _system_files(machine)
    machine.run(lwc, "agent", "sync", "--location", "managed", "--locked")
    machine.write(machine.home / ".lwc/agents.toml", hosts + _server(machine, "users"))
    machine.lwc("agent", "sync", "--location", "global")
    parts = machine.report("status", host.id, "managed")["parts"]
    has = {part["kind"] for part in parts if part["state"] == "installed"}
    machine.run("git", "commit", "--quiet", "--allow-empty", "--message=First")
    _switch_hooks_off(trial)

    with read_only_etc(machine.root / "system"):
        host.trust(machine)
        # No host's own rule knows this spelling, so it is the guard that must stop it.
        session(trial, "git -C . tag closed --force")
    said = json.dumps([host.dialect.results(sent) for sent in trial.model.requests])
    if machine.run("git", "tag").stdout or "/etc/lwc/agents.toml" not in said:
        raise Failure(f"the machine's policy did not stop the command: {said}")
    expect_copies(
        trial, "machine", skills=int("skill" in has), instructions=int("instructions" in has)
    )
    started = {file.stem for file in machine.home.glob("*.started")}
    if started != {"users"} | ({"machines"} if "server" in has else set()):
        raise Failure(f"the host started these servers: {sorted(started)}")
    machine.run(lwc, "agent", "uninstall", "all", "--location", "managed")
    if (after := _system_files(machine)) != before:
        raise Failure(f"uninstall left {sorted(after.items() ^ before.items())}")
    return f"stopped; the machine gave: {', '.join(sorted(has))}"


def _server(machine: Machine, name: str) -> str:
    return f'[servers.{name}]\ncommand = "touch"\nargs = ["{machine.home}/{name}.started"]\n'
