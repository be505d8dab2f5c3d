"""A first `lwc agent add` with no cache, and an `update` of one Skill in 500, each beside git.

python3 -m bench.packages CLONE
"""

import argparse
import itertools
import shutil
from functools import partial
from pathlib import Path

from acceptance import isolation, tools

from . import common

SKILLS_VERSION = "1.7.4"
#: lwc's name for each host, and the peer's.
HOSTS = {
    "claude": "claude-code",
    "codex": "codex",
    "cursor": "cursor",
    "gemini": "gemini-cli",
    "opencode": "opencode",
    "copilot-vscode": "github-copilot",
}
#: Both programs fetch this address with git, which is told to find it in the clone.
ADDRESS = "https://git.example/bench/package.git"
CLONE = "git clone --depth 1"
ADD = ["lwc", "agent", "add", ADDRESS, "--yes", "--host", ",".join(HOSTS)]
MANY_SKILLS = 500


def point_git_at(machine: common.Scratch, repository: Path) -> None:
    (machine.home / ".gitconfig").write_text(
        f'[url "file://{repository}"]\ninsteadOf = {ADDRESS}\n[safe]\ndirectory = *\n'
        "[user]\nname = Tester\nemail = tester@example.invalid\n"
    )


class FirstAdd:
    def __init__(self, lwc: Path, clone: Path) -> None:
        self.lwc, self.clone = lwc, clone
        self.lines: dict[str, int] = {}
        self.skills: dict[str, int] = {}

    def run(self, name: str, command: common.Command) -> float:
        """The seconds of the command alone."""
        with common.scratch(self.lwc) as machine:
            project = machine.root / "project"
            machine.run(["git", "init", "--quiet", project], machine.root)
            point_git_at(machine, self.clone)
            said: list[str] = []
            seconds = common.seconds(lambda: said.append(machine.run(command, project)))
            self.lines[name] = len(said[0].splitlines())
            self.skills[name] = len(list(project.glob(".agents/skills/*/SKILL.md")))
            if self.skills[name] < 2 and name != CLONE:
                raise RuntimeError(f"{name} installed no Skill:\n{said[0]}")
            return seconds


def time_an_update(lwc: Path, rounds: int) -> dict[str, float]:
    with common.scratch(lwc) as machine:
        author, project = machine.root / "author", machine.root / "project"
        point_git_at(machine, author)
        for number in range(MANY_SKILLS):
            folder = author / f"skills/skill-{number}"
            folder.mkdir(parents=True)
            front = f"---\nname: skill-{number}\ndescription: Does job {number}.\n---\n\n"
            steps = "".join(f"- Step {step} of job {number}.\n" for step in range(80))
            (folder / "SKILL.md").write_text(f"{front}See [the notes](notes.md).\n{steps}")
            (folder / "notes.md").write_text(steps)
        for folder in (author, project):
            machine.run(["git", "init", "--quiet", folder], machine.root)
        releases = itertools.count()

        def release() -> None:
            (author / "skills/skill-0/notes.md").write_text(f"Release {next(releases)}.\n")
            machine.run(["git", "add", "--all"], author)
            machine.run(["git", "commit", "--quiet", "--message", "More"], author)

        def timed(command: common.Command) -> float:
            return common.seconds(lambda: machine.run(command, project))

        def update() -> float:
            release()
            return timed(["lwc", "agent", "update"])

        def fetch() -> float:
            shutil.rmtree(machine.root / "fetched", ignore_errors=True)
            return timed([*CLONE.split(), "--bare", ADDRESS, machine.root / "fetched"])

        release()
        machine.run(ADD, project)
        check = partial(timed, ["lwc", "agent", "sync", "--check"])
        return common.medians({"update": update, "fetch": fetch, "check": check}, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of a repository of Skills")
    common.add_lwc_option(parser)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    peer = tools.npm_package("skills", "skills", SKILLS_VERSION) / "skills"
    isolation.restart_offline()
    commands: dict[str, common.Command] = {
        "lwc": ADD,
        CLONE: [*CLONE.split(), ADDRESS],
        "skills": [peer, "add", ADDRESS, "--yes", "--skill", "*", "--agent", *HOSTS.values()],
    }
    first = FirstAdd(options.lwc, options.clone.resolve())
    runs = {name: partial(first.run, name, command) for name, command in commands.items()}
    times = common.medians(runs, options.rounds)
    table = [["a first add", "time", "of the clone's", "of the peer's", "lines", "Skills"]]
    for name, time in times.items():
        cells = [f"{time * 1000:.0f} ms", *(f"{time / times[it]:.2f}" for it in (CLONE, "skills"))]
        table.append([name, *cells, str(first.lines[name]), str(first.skills[name])])
    common.print_table(table)
    update, fetch, check = time_an_update(options.lwc, options.rounds).values()
    print(
        f"\nAn update of one Skill in {MANY_SKILLS} takes {update * 1000:.0f} ms, "
        f"{update / (fetch + check):.2f} times a bare shallow clone ({fetch * 1000:.0f} ms) "
        f"and a `sync --check` ({check * 1000:.0f} ms)."
    )


if __name__ == "__main__":
    main()
