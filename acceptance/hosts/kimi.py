"""Kimi Code."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..machine import Failure, Machine
from ..model import Call
from ..scenarios import HostWithScenarios, Scenario
from ..trial import SURFACES, Trial


class Kimi(HostWithScenarios):
    id = "kimi"
    skills_in_a_folder = ("root",)
    dialect = ChatCompletions()
    has_parts = True
    expands_commands = False
    location_of_parts = "global"
    contexts = ()
    doubles: ClassVar = {"instructions": 2}
    gets_text_alone = True
    takes_references = False
    config_variable = ("KIMI_CODE_HOME", ".kimi-code")

    def install(self) -> Path:
        return tools.npm_package(self.id, "@moonshot-ai/kimi-code", "2.1.0")

    def configure(self, machine: Machine, model_url: str) -> None:
        machine.variables |= {
            "KIMI_MODEL_NAME": "scripted",
            "KIMI_MODEL_BASE_URL": f"{model_url}/v1",
            "KIMI_MODEL_API_KEY": "unused",
            "KIMI_MODEL_PROVIDER_TYPE": "openai",
        }

    def trust(self, machine: Machine) -> None:
        digest = hashlib.sha256(bytes(machine.project)).hexdigest()[:12]
        record = machine.home / f".kimi-code/workspace-trust/wd_{machine.project.name}_{digest}"
        machine.merge_json(record, {"root": str(machine.project), "trustedAt": 1})

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("Bash", {"command": command}),
            ("Write", {"path": str(project / "ran.txt"), "content": "ran"}),
            ("Read", {"path": str(project / "api/users.txt")}),
        ]

    def prompt(self, text: str) -> list[str]:
        return ["kimi", "--prompt", text]

    def own_scenarios(self) -> Mapping[str, Scenario]:
        return {"second-turn": readiness_does_not_pile_up}


def readiness_does_not_pile_up(trial: Trial) -> str:
    trial.agent("install", "global")
    trial.expect("on the first turn", dict.fromkeys(SURFACES, 1))
    trial.machine.run(*trial.host.prompt("And then?"), "--continue")
    sent = json.dumps(trial.model.requests[-1])
    if "And then?" not in sent or sent.count("LWC_READINESS") != 1:
        raise Failure(f"the second turn has the note {sent.count('LWC_READINESS')} times")
    return "one readiness text after two turns"
