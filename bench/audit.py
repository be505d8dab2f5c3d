"""An audit of 10 Skills and of 300, beside `sync --check` and beside apm's audit.

python3 -m bench.audit
"""

import argparse
from pathlib import Path

from acceptance import isolation, tools

from . import common
from .common import Scratch
from .many_skills import CHECK, SKILLS, SYNC, write_project

AUDIT = ("lwc", "agent", "audit", "--location", "local")


def apm() -> Path:
    return tools.python_package("apm", "apm-cli", "0.35.0") / "apm"


def committed_project(machine: Scratch, skills: int) -> Path:
    project = write_project(machine, skills)
    machine.run(SYNC, project)
    machine.run(["git", "add", "--all"], project)
    return project


def row(lwc: Path, skills: int, rounds: int) -> list[str]:
    with common.scratch(lwc) as machine:
        project = committed_project(machine, skills)
        audit, check, theirs = common.side_by_side(
            {
                "audit": lambda: machine.run(AUDIT, project),
                "check": lambda: machine.run(CHECK, project),
                "apm": lambda: machine.run([apm(), "audit"], project),
            },
            rounds,
        ).values()
    return [str(skills), f"{audit:.3f} s", f"{audit / check:.2f}", f"{audit / theirs:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    common.add_lwc_option(parser)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    apm()
    tools.node()
    isolation.restart_offline()
    rows = [row(options.lwc, skills, options.rounds) for skills in (10, SKILLS)]
    common.print_table([["Skills", "audit", "of `sync --check`", "of `apm audit`"], *rows])


if __name__ == "__main__":
    main()
