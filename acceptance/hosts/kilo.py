"""Kilo Code's CLI."""

from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import USERS_RULE, Host
from ..machine import Machine
from ..model import Call


class Kilo(Host):
    id = "kilo"
    hook_switches: ClassVar = {
        ".config/kilo/kilo.json": {"plugin": []},
        "project/kilo.json": {"plugin": []},
    }
    dialect = ChatCompletions()
    has_parts = True
    bypass = ("--auto",)
    doubles: ClassVar = {"instructions": 2}
    answers_doctor = ("global",)
    takes_references = False
    layouts: ClassVar = {("local", "a CLAUDE.md"): {"project/CLAUDE.md": USERS_RULE}}

    def install(self) -> Path:
        return tools.npm_package(self.id, "@kilocode/cli", "7.7.7")

    def configure(self, machine: Machine, model_url: str) -> None:
        # Before it loads a plugin, Kilo waits for an npm install of its own.
        machine.variables |= {"KILO_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model_url}/v1", "apiKey": "unused"},
            "models": {"scripted": {}},
        }
        config = {"model": "local/scripted", "provider": {"local": provider}}
        machine.merge_json(machine.home / ".config/kilo/kilo.json", config)

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("bash", {"command": command, "description": "Runs."}),
            ("write", {"filePath": str(project / "ran.txt"), "content": "ran"}),
            ("read", {"filePath": str(project / "api/users.txt")}),
        ]

    def shell_calls(self, command: str) -> dict[str, Call]:
        start = {"action": "start", "command": command}
        return {"background_process": ("background_process", start)}

    def unasked(self, text: str) -> list[str]:
        name, *arguments = text.removeprefix("/").split()
        return [*self.prompt("--command"), name, *arguments]

    def server_call(self, server: str, tool: str) -> Call:
        return f"{server}_{tool}", {}

    def prompt(self, text: str) -> list[str]:
        return ["kilo", "run", text]
