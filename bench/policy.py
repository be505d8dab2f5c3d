"""How long the policy's guard takes for one call, beside cc-safety-net and lwc's readiness hook.

python3 -m bench.policy
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from acceptance import tools

from . import common
from .common import Command, Scratch

PEER_VERSION = "2.4.5"
#: Both pass, so that every rule is tried.
LINES = {
    "a line that reads": "cd src && git diff --stat main | head -20; grep -n retry app.py",
    "a line that writes": "cargo test --workspace > test.log 2>&1",
}
FORMS = (
    "Bash(git task{} --force *)",
    "Bash(tool{} destroy *)",
    "Read(secrets{}/**)",
    "Edit(/infra{}/**)",
    "mcp__db{}__drop*",
)


def project(machine: Scratch, rules: int) -> Path:
    folder = machine.root / f"project-{rules}"
    for name in (".lwc/wiki", "src"):
        (folder / name).mkdir(parents=True)
    (folder / ".lwc/wiki/page.md").write_text("# A decision\n\nBecause.\n")
    deny = [FORMS[number % len(FORMS)].format(number) for number in range(rules)]
    manifest = f'hosts = ["claude"]\n[policy]\ndeny = {json.dumps(deny)}\n'
    (folder / ".lwc/agents.toml").write_text(manifest)
    machine.run(["git", "init", "--quiet"], folder)
    machine.run(["lwc", "agent", "sync"], folder)
    return folder


def call(machine: Scratch, command: Command, folder: Path, line: str) -> Callable[[], str]:
    event = {"hook_event_name": "PreToolUse", "session_id": "1", "cwd": str(folder)}
    sent = event | {"tool_name": "Bash", "tool_input": {"command": line}}
    return partial(machine.run, command, folder, json.dumps(sent).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    common.add_lwc_option(parser)
    parser.add_argument("--rounds", type=int, default=51)
    options = parser.parse_args()
    peers_folder = tools.npm_package("cc-safety-net", "cc-safety-net", PEER_VERSION)
    common.go_offline()
    peer: Command = [peers_folder / "cc-safety-net", "hook", "--claude-code"]
    hook: Command = [options.lwc, "agent", "hook", "--agent", "claude", "--event"]
    guard = [*hook, "before_tool", "--name", "lwc/policy", "--policy"]
    table = [["", "50 rules", "to cc-safety-net", "to the readiness hook", "1,000 rules to 50"]]
    with common.scratch(options.lwc) as machine:
        small, large = project(machine, 50), project(machine, 1000)
        if "deny" not in call(machine, peer, small, "git push --force")():
            raise RuntimeError("the peer gives no verdict")
        for name, line in LINES.items():
            contenders = {
                "50": call(machine, guard, small, line),
                "1000": call(machine, guard, large, line),
                "readiness": call(machine, [*hook, "SessionStart"], small, line),
            }
            # What runs right after Node finds cold caches, so an empty process takes that turn.
            contenders["peer"] = call(machine, peer, small, line)
            contenders["empty"] = call(machine, ["/usr/bin/true"], small, line)
            times = common.side_by_side(contenders, options.rounds)
            pairs = (("50", "peer"), ("50", "readiness"), ("1000", "50"))
            ratios = [f"{times[own] / times[other]:.3g}" for own, other in pairs]
            table.append([name, f"{times['50'] * 1000:.1f} ms", *ratios])
    common.print_table(table)


if __name__ == "__main__":
    main()
