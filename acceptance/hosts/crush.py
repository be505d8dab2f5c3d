"""Crush."""

from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import Host
from ..machine import Machine


class Crush(Host):
    id = "crush"
    dialect = ChatCompletions()
    too_old_for: ClassVar = {"global": {"instructions"}, "local": {"skills"}}

    def install(self) -> Path:
        # The npm package is newer, but holds no program: its install script downloads one.
        return tools.conda_package("crush", "0.46.1")

    def configure(self, machine: Machine, model_url: str) -> None:
        model = {"id": "scripted", "name": "Scripted", "context_window": 200_000}
        provider = {
            "type": "openai-compat",
            "base_url": f"{model_url}/v1",
            "api_key": "unused",
            "models": [model],
        }
        settings = {
            "providers": {"local": provider},
            "options": {"disable_provider_auto_update": True, "disable_metrics": True},
        }
        machine.merge_json(machine.home / ".local/share/crush/crush.json", settings)

    def prompt(self, text: str) -> list[str]:
        return ["crush", "run", "--quiet", text]
