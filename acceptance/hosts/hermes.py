"""Hermes Agent."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import USERS_RULE
from ..machine import Failure, Machine
from ..model import Call
from ..scenarios import HostWithScenarios, Scenario
from ..trial import SURFACES, Trial

EVERY_SURFACE = dict.fromkeys(SURFACES, 1)


class Hermes(HostWithScenarios):
    id = "hermes"
    skills_in_a_folder = ()
    dialect = ChatCompletions()
    tries_without_login = False
    has_parts = True
    location_of_parts = "global"
    lacks = frozenset({"helper", "reader"})
    expands_commands = False
    lists_commands = True
    contexts = ()
    approval = ("--yolo", "--accept-hooks")
    doubles: ClassVar = {"instructions": 2}
    answers_doctor = ("global",)
    layouts: ClassVar = {
        ("global", "a persona"): {".hermes/SOUL.md": USERS_RULE},
        ("local", "a .hermes.md"): {
            "project/.hermes.md": USERS_RULE,
            "project/AGENTS.md": "Hidden before lwc came.",
        },
        ("local", "an override"): {
            "project/AGENTS.override.md": "Not read by this release.",
            "project/AGENTS.md": USERS_RULE,
        },
        ("local", "a CLAUDE.md"): {"project/CLAUDE.md": USERS_RULE},
        ("local", "Cursor's rules"): {"project/.cursor/rules/style.mdc": USERS_RULE},
    }

    def install(self) -> Path:
        return tools.python_package(self.id, "hermes-agent[mcp]", "0.19.0")

    def configure(self, machine: Machine, model_url: str) -> None:
        config = [
            "model:",
            "  provider: custom",
            f"  base_url: {model_url}/v1",
            "  api_key: unused",
            "  default: scripted",
            "  context_length: 128000",
            "security:",
            "  tirith_enabled: false",
            # Else it tries to install optional packages at every start.
            "  allow_lazy_installs: false",
            # Hermes goes on without the servers after 1.5 s, which a busy machine can take.
            "mcp_discovery_timeout: 60",
        ]
        machine.write(machine.home / ".hermes/config.yaml", "\n".join(config) + "\n")

    def trust(self, machine: Machine) -> None:
        event = "pre_llm_call"
        approval = {"event": event, "command": f"lwc agent hook --agent hermes --event {event}"}
        allowlist = machine.home / ".hermes/shell-hooks-allowlist.json"
        machine.merge_json(allowlist, {"approvals": [approval]})

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("terminal", {"command": command}),
            ("write_file", {"path": str(project / "ran.txt"), "content": "ran"}),
            ("read_file", {"path": str(project / "api/users.txt")}),
        ]

    def shell_calls(self, command: str) -> dict[str, Call]:
        return {
            "execute_code": ("execute_code", {"code": command}),
            "process": ("process", {"action": "submit", "session_id": "1", "data": command}),
        }

    def prompt(self, text: str) -> list[str]:
        return ["hermes", "chat", "-Q", "-q", text]

    def own_scenarios(self) -> Mapping[str, Scenario]:
        return {
            "built-in-persona": built_in_persona_stays,
            "second-turn": readiness_does_not_pile_up,
            "profile": active_profile_is_used,
        }


def expect_text(trial: Trial, text: str, copies: int) -> None:
    seen = max(json.dumps(request).count(text) for request in trial.model.requests)
    if seen != copies:
        raise Failure(f"the model saw {text!r} {seen} times, not {copies}")


def built_in_persona_stays(trial: Trial) -> str:
    trial.agent("install", "global")
    trial.host.trust(trial.machine)
    trial.expect("before Hermes had a SOUL.md", EVERY_SURFACE)
    persona = (trial.machine.home / ".hermes/SOUL.md").read_text(encoding="utf-8")
    if "lwc" in persona:
        raise Failure("lwc wrote SOUL.md, so Hermes did not")
    expect_text(trial, persona, 1)
    state = trial.machine.report("status", "hermes", "global")["state"]
    if state != "installed":
        raise Failure(f"after Hermes's first run the install is {state}")
    return "Hermes wrote its persona and sent it"


def active_profile_is_used(trial: Trial) -> str:
    trial.machine.run("hermes", "profile", "create", "work", "--clone", "--no-alias")
    trial.machine.run("hermes", "profile", "use", "work")
    trial.agent("install", "global")
    trial.machine.variables["HERMES_ACCEPT_HOOKS"] = "1"
    trial.expect("in the profile", EVERY_SURFACE)
    return "loaded from the profile"


def readiness_does_not_pile_up(trial: Trial) -> str:
    trial.agent("install", "global")
    trial.host.trust(trial.machine)
    trial.expect("on the first turn", EVERY_SURFACE)
    trial.model.requests.clear()
    trial.machine.run(*trial.host.prompt("And then?"), "--continue")
    for text in ("And then?", "LWC_READINESS"):
        expect_text(trial, text, 1)
    return "one readiness text after two turns"
