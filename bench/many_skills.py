"""A large set-up on every host: the lock's size, `sync --check` beside `sha256sum`, and uninstall.

python3 -m bench.many_skills
"""

import argparse
import json
from pathlib import Path

from . import common
from .common import Scratch

SKILLS, FILES = 300, 20
SYNC = ("lwc", "agent", "sync")
CHECK = (*SYNC, "--check")
UNINSTALL = ("lwc", "agent", "uninstall", "all", "--location", "local")
DIGESTS = (
    "sh",
    "-c",
    "/usr/bin/find . -name .git -prune -o -type f -exec /usr/bin/sha256sum {} +",
)


def write_project(machine: Scratch, skills: int = SKILLS) -> Path:
    project = machine.root / "project"
    machine.run(["git", "init", "--quiet", project], machine.root)
    for skill in range(skills):
        folder = project / f"tools/skill-{skill}"
        (folder / "references").mkdir(parents=True)
        front = f"---\nname: skill-{skill}\ndescription: Does job {skill}.\n---\n\n"
        (folder / "SKILL.md").write_text(f"{front}Read the references.\n")
        for file in range(1, FILES):
            steps = "".join(f"- Step {n} of note {file} for job {skill}.\n" for n in range(50))
            (folder / f"references/note-{file}.md").write_text(f"# Note {file}\n\n{steps}")
    status = machine.run(["lwc", "agent", "status", "--location", "local", "--json"], project)
    hosts = [target["id"] for target in json.loads(status)["targets"]]
    (project / ".lwc").mkdir()
    (project / ".lwc/agents.toml").write_text(
        f'hosts = {json.dumps(hosts)}\nskills = ["tools/*"]\n'
    )
    return project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    common.add_lwc_option(parser)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with common.scratch(options.lwc) as machine:
        project = write_project(machine)
        first, uninstall = common.side_by_side(
            {
                "sync": lambda: machine.run(SYNC, project),
                "uninstall": lambda: machine.run(UNINSTALL, project),
            },
            options.rounds,
        ).values()
        machine.run(SYNC, project)
        check, digests = common.side_by_side(
            {
                "check": lambda: machine.run(CHECK, project),
                "sha256sum": lambda: machine.run(DIGESTS, project),
            },
            options.rounds,
        ).values()
        memory = machine.peak_megabytes(CHECK, project)
        lock = (project / ".lwc/agents.lock").stat().st_size / 2**20
    checked = [f"{check:.2f} s, {memory:.0f} MB", f"`sha256sum`, {digests:.2f} s"]
    removed = [f"{uninstall:.2f} s", f"the first sync, {first:.2f} s"]
    common.print_table(
        [
            ["", "lwc", "beside", "ratio"],
            ["`sync --check`", *checked, f"{check / digests:.1f}"],
            ["uninstall", *removed, f"{uninstall / first:.2f}"],
            ["the lock", f"{lock:.2f} MiB", "", ""],
        ]
    )


if __name__ == "__main__":
    main()
