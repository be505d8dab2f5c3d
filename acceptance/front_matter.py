"""Whatever lwc writes of a package, the parsers that hosts use find no key in it that runs or grants.

python3 -m acceptance.front_matter LWC [--seed N] [--parts N]
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from . import isolation, tools
from .checks import run_checks
from .machine import Failure, Machine
from .spellings import MARKER, POWERS, spelling

HERE = Path(__file__).resolve().parent
HOSTS = "claude,codex,cursor,gemini,opencode,qwen"
#: By the manifest's list, where a part of that kind lies.
PLACES = {
    "skills": "skills/{}/SKILL.md",
    "subagents": "agents/{}.md",
    "commands": "commands/{}.md",
    "instructions": "rules/{}.md",
}


def parser_commands() -> list[list[str]]:
    """Each reads a list of files, and prints the keys that it finds in each, by parser."""
    modules = [
        str(tools.npm_package(name, name, version).parent / name)
        for name, version in (("gray-matter", "4.0.3"), ("js-yaml", "4.1.0"))
    ]
    python = tools.python_package("pyyaml", "PyYAML", "6.0.2") / "python"
    return [
        ["node", str(HERE / "parsers/keys.mjs"), *modules],
        [str(python), str(HERE / "parsers/keys.py")],
    ]


def with_powers(
    machine: Machine, parsers: list[list[str]], files: list[Path]
) -> dict[str, list[str]]:
    """By parser, the files in which it finds a key that runs or grants."""
    listing = machine.root / "files.json"
    machine.write(listing, json.dumps([str(file) for file in files]))
    found: dict[str, dict[str, list[str]]] = {}
    for command in parsers:
        found |= json.loads(machine.run(*command, str(listing)).stdout)
    return {
        parser: [file for file, keys in keys_by_file.items() if POWERS.keys() & set(keys)]
        for parser, keys_by_file in found.items()
    }


def write_package(folder: Path, seed: int, parts: int) -> list[Path]:
    chance = random.Random(seed)
    files = []
    for number in range(parts):
        name = f"part-{number}"
        file = folder / chance.choice(list(PLACES.values())).format(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(spelling(chance, name).encode())
        files.append(file)
    (folder / ".lwc").mkdir()
    lists = (f'{key} = ["{place.partition("/")[0]}/*"]\n' for key, place in PLACES.items())
    (folder / ".lwc/agents.toml").write_text("".join(lists))
    return files


def no_power_is_written(machine: Machine, parsers: list[list[str]], seed: int, parts: int) -> str:
    package = machine.project / "package"
    sources = write_package(package, seed, parts)
    in_sources = {name: len(it) for name, it in with_powers(machine, parsers, sources).items()}
    if min(in_sources.values()) < parts // 5:
        raise Failure(f"the parsers find too few keys in the sources to prove much: {in_sources}")

    machine.lwc("agent", "add", "./package", "--host", HOSTS, "--yes")
    written = [
        file
        for file in machine.project.rglob("*.md*")
        if not file.is_relative_to(package) and not file.is_relative_to(machine.project / ".lwc")
    ]
    copies = sum("part-" in str(file) for file in written)
    if copies < parts // 5:
        raise Failure(f"lwc wrote only {copies} copies, which proves little")
    for parser, files in with_powers(machine, parsers, written).items():
        if files:
            raise Failure(f"{parser} finds a key in {files}:\n{Path(files[0]).read_bytes()!r}")
    if (machine.project / MARKER).exists():
        raise Failure("a marker was run")
    return f"keys in {in_sources} of {parts} sources, and in none of {copies} copies"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lwc", type=Path, help="the binary under test")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--parts", type=int, default=3000)
    options = parser.parse_args()
    lwc, parsers = options.lwc.resolve(strict=True), parser_commands()
    isolation.restart_offline()

    def check(folder: Path) -> str:
        machine = Machine(folder, lwc, tools.node())
        return no_power_is_written(machine, parsers, options.seed, options.parts)

    with tempfile.TemporaryDirectory() as scratch:
        return run_checks({f"front matter, seed {options.seed}": check}, Path(scratch).resolve())


if __name__ == "__main__":
    sys.exit(main())
