"""`sync --check` at the root of a monorepo with 10 folders and with 100.

python3 -m bench.folders [--before LWC]

`--before` names an earlier lwc, to compare with on a project that has no folders.
"""

import argparse
import json
from functools import partial
from pathlib import Path

from . import common
from .common import Scratch

FEW, MANY = 10, 100
HOSTS = ["claude", "codex", "cursor", "gemini", "opencode", "copilot-cli"]
ROOT = f"""hosts = {json.dumps(HOSTS)}
skills = ["tools/review"]
instructions = ["tools/style.md"]

[servers.db]
command = "db-server"

[hooks.guard]
event = "before_tool"
command = "sh tools/guard.sh"
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_skill(folder: Path) -> None:
    write(folder / "SKILL.md", f"---\nname: {folder.name}\ndescription: Does a job.\n---\n\nGo.\n")


def check_of(machine: Scratch, lwc: Path, name: str, folders: int) -> partial[str]:
    project = machine.root / name
    machine.run(["git", "init", "--quiet", project], machine.root)
    write(project / ".lwc/agents.toml", ('folders = ["teams/*"]\n' if folders else "") + ROOT)
    write(project / "tools/style.md", "Be brief.\n")
    write(project / "tools/guard.sh", "exit 0\n")
    write_skill(project / "tools/review")
    for number in range(folders):
        write(project / f"teams/team-{number}/.lwc/agents.toml", 'skills = ["tools/deploy"]\n')
        write_skill(project / f"teams/team-{number}/tools/deploy")
    machine.run([lwc, "agent", "sync"], project)
    return partial(machine.run, [lwc, "agent", "sync", "--check"], project)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    common.add_lwc_option(parser)
    parser.add_argument("--before", type=lambda path: Path(path).resolve())
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    pairs = {f"{MANY} folders beside {FEW}": [(options.lwc, MANY), (options.lwc, FEW)]}
    if options.before:
        pairs["no folders, beside the earlier lwc"] = [(options.lwc, 0), (options.before, 0)]
    rows = [["`sync --check`", "time", "beside", "ratio"]]
    for title, pair in pairs.items():
        with common.scratch(options.lwc) as machine:
            checks = {
                name: check_of(machine, lwc, name, folders)
                for name, (lwc, folders) in zip(("one", "other"), pair, strict=True)
            }
            one, other = common.side_by_side(checks, options.rounds).values()
        rows.append([title, f"{one:.3f} s", f"{other:.3f} s", f"{one / other:.1f}"])
    common.print_table(rows)


if __name__ == "__main__":
    main()
