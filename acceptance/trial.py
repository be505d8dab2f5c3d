"""One host on one scratch machine, and what its model gets to see of lwc."""

import html
import json
import secrets
from pathlib import Path
from typing import Any, NamedTuple

from .host import USERS_RULE, Host
from .machine import Failure, Machine
from .model import Model, strings
from .tools import REPOSITORY

LOCATIONS = ("global", "local")
PROMPT = "How do we ship?"
SURFACES = ("mcp", "skills", "instructions", "lifecycle")
WRITTEN_MODES = ("installed", "extension_bridge", "configured_preview")


class Skill(NamedTuple):
    name: str
    description: str

    def mark(self, host: Host) -> str:
        if host.lists_skill_names:
            return f" {self.name}"
        # Instructions may name the Skill too, and some hosts cut its description short.
        return f"{self.name}/SKILL.md" if host.lists_skill_paths else self.description[:40]


TEAMS_SKILL = Skill("ship-it", "Cuts a release of the billing service.")
TEAMS_RULE = "Never deploy on a Friday."


def _marks(host: Host) -> dict[str, str]:
    """For each surface, words that only it can have put before the model."""
    instructions = (REPOSITORY / "assets/instructions.md").read_text(encoding="utf-8")
    skill = (REPOSITORY / "assets/skill/SKILL.md").read_text(encoding="utf-8")
    return {
        "instructions": instructions.splitlines()[0],
        "skills": Skill("using-lwc", skill.partition("description: ")[2].strip('"')).mark(host),
        "lifecycle": "LWC_READINESS",
        "user's rule": USERS_RULE,
        "team's rule": TEAMS_RULE,
        "team's Skill": TEAMS_SKILL.mark(host),
    }


def _count(mark: str, value: Any) -> int:
    return sum(html.unescape(text).count(mark) for text in strings(value))


class Trial:
    def __init__(self, host: Host, root: Path, lwc: Path) -> None:
        self.host = host
        self.machine = Machine(root, lwc, host.install())
        self.model = Model(host.dialect)
        self.password = secrets.token_hex(8)
        self.prompts = 0
        page = f"# Releases\n\nThe release password is {self.password}.\n"
        self.machine.write(self.machine.project / ".lwc/wiki/releases.md", page)
        host.configure(self.machine, self.model.url)

    def agent(self, command: str, location: str, *options: str, target: str = "") -> None:
        self.machine.lwc("agent", command, target or self.host.id, "--location", location, *options)

    def promised(self, location: str) -> set[str]:
        """The surfaces that lwc says it writes for the host."""
        surfaces = self.machine.report("status", self.host.id, location)["surfaces"]
        written = {name for name in SURFACES if surfaces[name]["mode"] in WRITTEN_MODES}
        return written - self.host.too_old_for.get(location, set())

    def ask(self) -> dict[str, int]:
        """Runs one prompt. Counts, by surface, the copies in the request that holds most.

        `mcp` counts the tools on offer, and `page` the results that hold the planted page.
        """
        requests = self.model.requests
        requests.clear()
        self.prompts += 1
        try:
            self.machine.run(*self.host.prompt(PROMPT))
        finally:
            log = self.machine.root / f"requests-{self.prompts}.json"
            self.machine.write(log, json.dumps(requests, indent=1))
        if not any(PROMPT in text for text in strings(requests)):
            raise Failure("the prompt never reached the model")
        dialect = self.host.dialect
        # A search can find the project's copies of the Skill and the instructions.
        seen = {
            name: max(_count(mark, sent) - _count(mark, dialect.results(sent)) for sent in requests)
            for name, mark in _marks(self.host).items()
        }
        seen["mcp"] = max(len(dialect.offered(request)) for request in requests)
        seen["page"] = max(
            sum(self.password in json.dumps(result) for result in dialect.results(request))
            for request in requests
        )
        results = [text for request in requests for text in strings(dialect.results(request))]
        if self.host.gets_text_alone and any('"pages":' in text for text in results):
            raise Failure("the model got the tool's structured result")
        return seen

    def expect(self, when: str, copies: dict[str, int]) -> None:
        """Runs one prompt: the model must see these copies, and nothing of any other surface."""
        wanted = {name: copies.get(name, 0) for name in SURFACES}
        wanted |= {"page": min(wanted["mcp"], 1)} | copies
        seen = self.ask()
        wrong = [
            f"{name} {seen[name]} times, not {n}" for name, n in wanted.items() if seen[name] != n
        ]
        if wrong:
            raise Failure(f"{when}, the model saw " + "; ".join(wrong))
