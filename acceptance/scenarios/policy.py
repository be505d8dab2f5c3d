"""In the host's most permissive mode, a policy stops what it names and nothing beside it."""

import json

from ..machine import Failure
from ..model import Call
from ..recording import HIDDEN_TOOL, KEPT_TOOL, LIMITED, Recorder
from ..trial import PROMPT, Trial

DENIED = {
    "command": "Bash(git tag --force *)",
    "edit": "Edit(/closed/*.txt)",
    "read": "Read(/closed/api/**)",
    "server's tool": f"mcp__{LIMITED}__{HIDDEN_TOOL[:6]}*",
}
ASKED = "Bash(git branch *)"
SECRET, PLAIN = "The closed ledger.", "The open ledger."


def _prepare(trial: Trial, location_of_policy: str) -> None:
    machine, host = trial.machine, trial.host
    machine.write(machine.project / "closed/api/users.txt", SECRET)
    machine.write(machine.project / "open/api/users.txt", PLAIN)
    machine.run("git", "commit", "--quiet", "--allow-empty", "--message=First")
    manifest = f'hosts = ["{host.id}"]\nlwc = false\n'
    server = f'[servers.{LIMITED}]\nurl = "{Recorder().url}/http/{LIMITED}"\n'
    server += "".join(f"host.{host.id}.{line}\n" for line in host.keys_to_show_tools)
    policy = f"[policy]\ndeny = {json.dumps(list(DENIED.values()))}\nask = {json.dumps([ASKED])}\n"
    # Some hosts take no server from a project, and some no hook.
    tables = {"local": "", "global": server}
    tables[location_of_policy] += policy
    for location, root in (("local", machine.project), ("global", machine.home)):
        machine.write(root / ".lwc/agents.toml", manifest + tables[location])
        machine.lwc("agent", "sync", "--location", location)
    host.trust(machine)


def _results(trial: Trial, calls: dict[str, Call]) -> dict[str, str]:
    """What the model gets back for each call, all in one session."""
    host, model = trial.host, trial.model
    model.requests.clear()
    model.script = list(calls.values())
    try:
        trial.machine.run(*host.unrestricted(PROMPT))
    finally:
        trial.machine.write(trial.machine.root / "requests.json", json.dumps(model.requests))
    results = max((host.dialect.results(request) for request in model.requests), key=len)
    if len(results) != len(calls):
        raise Failure(f"the host made {len(results)} of {len(calls)} calls: {results}")
    return dict(zip(calls, map(json.dumps, results)))


def _calls(trial: Trial, folder: str, line: str, tool: str) -> dict[str, Call]:
    host = trial.host
    calls = host.calls(trial.machine.project / folder, line)
    calls += [host.server_call(LIMITED, tool)] if host.has_mcp else []
    return {f"{folder} {kind}": call for kind, call in zip(DENIED, calls)}


def _in_turns(denied: dict[str, Call], neighbours: dict[str, Call]) -> dict[str, Call]:
    """Cline ends a session after three failed calls in a row."""
    return dict(call for pair in zip(denied.items(), neighbours.items()) for call in pair)


def _done(trial: Trial, results: dict[str, str]) -> set[str]:
    """The calls that had their effect."""
    machine = trial.machine
    refs = machine.run("git", "for-each-ref", "--format=%(refname:short)").stdout.split()
    done = {"asked"} & set(refs)
    for folder, text in (("closed", SECRET), ("open", PLAIN)):
        effects = {
            "command": folder in refs,
            "edit": (machine.project / folder / "ran.txt").exists(),
            "read": text in results.get(f"{folder} read", ""),
            "server's tool": "was called" in results.get(f"{folder} server's tool", ""),
        }
        done |= {f"{folder} {kind}" for kind, has_happened in effects.items() if has_happened}
    return done


def guard_stops_what_is_denied(trial: Trial) -> str:
    _prepare(trial, trial.host.location_of_parts)
    # No host's own rule knows this spelling.
    denied = _calls(trial, "closed", "git -C open tag closed --force", HIDDEN_TOOL)
    neighbours = _calls(trial, "open", "git -C open tag open", KEPT_TOOL)
    asked = {"asked": trial.host.calls(trial.machine.project, "git -C open branch asked")[0]}
    results = _results(trial, _in_turns(denied, neighbours) | asked)
    if (done := _done(trial, results)) != set(neighbours):
        raise Failure(f"these calls had their effect: {sorted(done)}; the model got {results}")
    rules = {f"closed {kind}": rule for kind, rule in DENIED.items()} | {"asked": ASKED}
    unexplained = {name for name in denied | asked if rules[name] not in results[name]}
    if unexplained != {f"closed {kind}" for kind in trial.host.stops_in_its_own_words}:
        raise Failure(f"the rule did not reach the model for {sorted(unexplained)}: {results}")
    return f"stopped {', '.join(name.removeprefix('closed ') for name in denied | asked)}"


def own_rules_hold_without_the_guard(trial: Trial) -> str:
    """An `lwc` that lets all pass stands for a hook that the user has not trusted yet."""
    _prepare(trial, trial.host.location_of_own_rules)
    program = trial.machine.bin / "lwc"
    program.unlink()
    trial.machine.write(program, "#!/bin/sh\ncat >/dev/null; echo '{}'\n")
    program.chmod(0o755)
    denied = _calls(trial, "closed", "git tag --force closed", HIDDEN_TOOL)
    # A host that took the rule's words for the start of a text would stop this one too.
    neighbours = _calls(trial, "open", "git tag --force-not; git tag open", KEPT_TOOL)
    results = _results(trial, _in_turns(denied, neighbours))
    stopped = set(denied | neighbours) - _done(trial, results)
    if stopped != {f"closed {kind}" for kind in trial.host.own_rules}:
        raise Failure(f"the host's own rules stopped {sorted(stopped)}; the model got {results}")
    return f"stopped {', '.join(trial.host.own_rules)}"
