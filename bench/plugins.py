"""What Claude Code offers its model of each plugin in some packages: natively, and through lwc.

python3 -m bench.plugins CLONE...

Hooks and servers are taken out of the one copy that both ways load, so none of them is started.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from acceptance import isolation
from acceptance.hosts.claude import Claude
from acceptance.offered import Offer, offered_parts
from acceptance.trial import Trial

from . import common

ADDRESS = "https://git.example/bench/package"
MARKETPLACE = ".claude-plugin/marketplace.json"
#: What makes the host start a program, as files and as keys of a description.
STARTING_FILES = ("hooks.json", ".mcp.json", "mcp.json", ".lsp.json", "monitors.json")
STARTING_KEYS = ("hooks", "mcpServers", "lspServers", "monitors", "experimental", "channels")
NODE_LOCKS = ("bun.lock", "bun.lockb", "npm-shrinkwrap.json", "package-lock.json")
LINK = re.compile(r"\]\(([^)#?\s:]+)[^)\s]*\)")
CODE = re.compile(r"^ *(`{3,}).*?^ *\1|`[^`\n]*`", re.DOTALL | re.MULTILINE)


@dataclass
class Tally:
    plugins: int = 0
    native: int = 0
    #: The parts that lwc installs under another name, as it does where a name is a title.
    renamed: int = 0
    #: Each part that the host offers natively and not through lwc, and whether `add` named it.
    missing: dict[Offer, bool] = field(default_factory=dict)
    #: Links and names that led somewhere in the package, and are dead in a copy without a word.
    dead: list[str] = field(default_factory=list)


def harmless_copy(clone: Path, folder: Path) -> list[str]:
    """Makes a repository of the clone's files, and returns the plugins that lie in it."""
    folder.mkdir()
    archive = subprocess.check_output(["git", "-C", clone, "archive", "HEAD"])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    for name in (*STARTING_FILES, *NODE_LOCKS):
        for file in folder.rglob(name):
            file.unlink()
    for file in folder.rglob(".claude-plugin/*.json"):
        description = json.loads(file.read_bytes())
        if "plugins" in description:
            inside = [it for it in description["plugins"] if isinstance(it["source"], str)]
            description["plugins"] = inside
        for holder in (description, *description.get("plugins", ())):
            for key in STARTING_KEYS:
                holder.pop(key, None)
        file.write_text(json.dumps(description))
    listing = folder / MARKETPLACE
    entries = json.loads(listing.read_bytes())["plugins"] if listing.exists() else []
    return [entry["name"] for entry in entries]


def offered(trial: Trial, *options: str) -> set[Offer]:
    trial.model.requests.clear()
    trial.host.trust(trial.machine)
    trial.machine.run(*trial.host.prompt("Go."), *options)
    return offered_parts(trial.model.requests)


def natively(trial: Trial, folder: Path, plugins: list[str]) -> set[Offer]:
    """All plugins are loaded in one session, as the prefix tells their parts apart."""
    if not plugins:
        return offered(trial, "--plugin-dir", str(folder))
    # The host keeps some marketplaces' names for their own addresses.
    listing = json.loads((folder / MARKETPLACE).read_bytes()) | {"name": "bench"}
    (folder / MARKETPLACE).write_text(json.dumps(listing))
    trial.machine.run("claude", "plugin", "marketplace", "add", str(folder))
    return offered(trial, "--settings", json.dumps({"enabledPlugins": _enabled(plugins)}))


def _enabled(plugins: list[str]) -> dict[str, bool]:
    return {f"{plugin}@bench": True for plugin in plugins}


def links_in(folder: Path) -> list[tuple[Path, str]]:
    files = (file for file in folder.rglob("*.md") if file.is_file())
    texts = ((file, CODE.sub("", file.read_text(errors="replace"))) for file in files)
    return [(file, link) for file, text in texts for link in LINK.findall(text)]


def is_alive(file: Path, link: str) -> bool:
    return not link.startswith("/") and (file.parent / unquote(link)).exists()


def dead_references(project: Path, alive: set[tuple[str, str]], names: set[str]) -> list[str]:
    """`alive` has the links of the package that lead somewhere, each with the name of its file."""
    dead = [
        link
        for file, link in links_in(project / ".claude")
        if not is_alive(file, link) and ((file.name, link) in alive or ".lwc/packages" in link)
    ]
    for file in (project / ".claude").rglob("*.md"):
        dead += names & set(re.findall(r"[\w-]+(?::[\w-]+)+", file.read_text(errors="replace")))
    return dead


def compare(lwc: Path, clone: Path, scratch: Path) -> Tally:
    trial = Trial(Claude(), scratch, lwc)
    machine, folder = trial.machine, scratch / "package"
    machine.variables["SLASH_COMMAND_TOOL_CHAR_BUDGET"] = "10000000"
    plugins = harmless_copy(clone, folder)
    for command in ("init --quiet", "add --all --force", "commit --quiet --message One"):
        machine.run("git", "-C", str(folder), *command.split())
    machine.run("git", "config", "--global", f"url.file://{folder}.insteadOf", ADDRESS)
    # A description may have a list of its own, whose items have no prefix.
    native = {it for it in natively(trial, folder, plugins) if re.match(r"[\w-]+:\S", it.name)}
    names = {part.name for part in native}
    alive = {(file.name, link) for file, link in links_in(folder) if is_alive(file, link)}
    tally = Tally(plugins=len(plugins) or 1, native=len(native))
    for plugin in plugins or [folder.name]:
        wanted = {part for part in native if part.name.startswith(f"{plugin}:")}
        native -= wanted
        if not wanted:
            continue
        for left in (".claude", ".lwc"):
            shutil.rmtree(machine.project / left, ignore_errors=True)
        shutil.rmtree(machine.home / ".local/state/lwc", ignore_errors=True)
        machine.write(machine.project / ".lwc/agents.toml", 'hosts = ["claude"]\nlwc = false\n')
        chosen = ["--plugin", plugin] if plugins else []
        options = ["--allow", "hooks,servers,permissions", "--verbose", *chosen]
        added = machine.lwc("agent", "add", ADDRESS, *options, check=False)
        said, found = added.stdout + added.stderr, offered(trial)
        for part in wanted:
            name = part.name.removeprefix(f"{plugin}:")
            same_kind = [other for other in found if other.kind == part.kind]
            if any(other.name == name for other in same_kind):
                continue
            if any(it.words and part.words.endswith(it.words) for it in same_kind):
                tally.renamed += 1
            else:
                tally.missing[part] = name in said
        dead = dead_references(machine.project, alive, names)
        tally.dead += (f"{plugin}: {it}" for it in dead if it not in said)
    tally.missing |= dict.fromkeys(native, False)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+", help="a clone of each package")
    common.add_lwc_option(parser)
    options = parser.parse_args()
    Claude().install()
    isolation.restart_offline()
    isolation.start_loopback()
    table = [["package", "plugins", "parts offered natively", "through lwc", "renamed", "dead"]]
    for clone in options.clones:
        with tempfile.TemporaryDirectory(prefix="lwc-bench-") as scratch:
            tally = compare(options.lwc, clone.absolute(), Path(scratch).resolve())
        through_lwc = tally.native - len(tally.missing)
        counts = (tally.plugins, tally.native, through_lwc, tally.renamed, len(tally.dead))
        table.append(["/".join(clone.parts[-2:]), *map(str, counts)])
        for part, is_named in sorted(tally.missing.items()):
            print(f"missing, and {'named' if is_named else 'NOT named'} by `add`: {part.name}")
        for reference in tally.dead:
            print(f"dead without a word: {reference}")
    common.print_table(table)


if __name__ == "__main__":
    main()
