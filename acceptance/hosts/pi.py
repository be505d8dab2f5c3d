"""Pi, with MCP of its own, with that switched off, and from before it had any."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import USERS_RULE, Layout
from ..machine import Failure, Machine
from ..model import Call
from ..scenarios import HostWithScenarios, Scenario
from ..scenarios.bridges import BROKEN_LWC
from ..trial import SURFACES, Trial

BEFORE_OVERRIDES: dict[tuple[str, str], Layout] = {
    ("global", "a global CLAUDE.md"): {".pi/agent/CLAUDE.md": USERS_RULE},
    ("local", "a CLAUDE.md"): {"project/CLAUDE.md": USERS_RULE},
}


class Pi(HostWithScenarios):
    id = "pi"
    version = "1.10.0"
    dialect = ChatCompletions()
    has_parts = True
    keys_to_show_tools = ('exposure = "direct"',)
    lacks = frozenset({"helper", "reader"})
    doubles: ClassVar = {"instructions": 2}
    layouts: ClassVar[Mapping[tuple[str, str], Layout]] = BEFORE_OVERRIDES | {
        ("local", "an override"): {
            "project/AGENTS.override.md": USERS_RULE,
            "project/AGENTS.md": "Hidden before lwc came.",
        },
    }

    def install(self) -> Path:
        return tools.npm_package(self.id, "@earendil-works/pi-coding-agent", self.version)

    def configure(self, machine: Machine, model_url: str) -> None:
        machine.variables["PI_OFFLINE"] = "1"
        provider = {
            "baseUrl": f"{model_url}/v1",
            "api": "openai-completions",
            "apiKey": "unused",
            "models": [{"id": "scripted"}],
        }
        models = machine.home / ".pi/agent/models.json"
        machine.merge_json(models, {"providers": {"local": provider}})

    def trust(self, machine: Machine) -> None:
        machine.merge_json(machine.home / ".pi/agent/trust.json", {str(machine.project): True})

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("bash", {"command": command}),
            ("write", {"path": str(project / "ran.txt"), "content": "ran"}),
            ("read", {"path": str(project / "api/users.txt")}),
        ]

    def prompt(self, text: str) -> list[str]:
        return ["pi", "--provider", "local", "--model", "scripted", "-p", text]

    def own_scenarios(self) -> Mapping[str, Scenario]:
        return BROKEN_LWC | {"mcp-off": mcp_is_switched_off, "trust": doctor_agrees_on_trust}


class PiWithoutMcp(Pi):
    version = "0.74.2"
    has_mcp = False
    layouts = BEFORE_OVERRIDES

    @property
    def name(self) -> str:
        return "pi-0.74"

    def own_scenarios(self) -> Mapping[str, Scenario]:
        return BROKEN_LWC


def mcp_is_switched_off(trial: Trial) -> str:
    settings = trial.machine.home / ".pi/agent/settings.json"
    trial.machine.merge_json(settings, {"extensions": ["-builtin:mcp"]})
    for location in ("global", "local"):
        trial.agent("install", location)
    trial.host.trust(trial.machine)
    trial.expect("with Pi's MCP off", {"mcp": 1, "skills": 1, "instructions": 2, "lifecycle": 1})
    return "the extension offered the tool itself"


def doctor_agrees_on_trust(trial: Trial) -> str:
    def doctor_waits() -> bool:
        return bool(trial.machine.report("doctor", "pi", "local")["host_check"] == "needs_approval")

    trial.agent("install", "local")
    trial.expect("before the user's trust", {"instructions": 1})
    waited = doctor_waits()
    trial.host.trust(trial.machine)
    trial.expect("after the user's trust", dict.fromkeys(SURFACES, 1))
    if not waited or doctor_waits():
        raise Failure("doctor and Pi disagree on whether the project is trusted")
    return "doctor asks for approval just while Pi skips the extension"
