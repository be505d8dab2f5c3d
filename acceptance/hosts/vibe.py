"""Mistral Vibe."""

import json
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import Host
from ..machine import Machine
from ..model import ARGUMENTS, TOOL, Call, Json, strings


class WithScripts(ChatCompletions):
    """Vibe lists its servers in the system prompt, and the model calls their tools from a script."""

    def offered(self, request: Json) -> list[str]:
        lines = (line for text in strings(request["messages"]) for line in text.splitlines())
        return [f"mcp_lwc.{TOOL}" for line in lines if line == "- mcp_lwc"]

    def function_call(self, request: Json, tool: str) -> Call:
        code = f"async function main() {{ return tools.{tool}({json.dumps(ARGUMENTS)}); }}"
        return "run_typescript", {"code": code}


class Vibe(Host):
    id = "vibe"
    trusts_subfolders = True
    dialect = WithScripts()
    has_parts = True
    stops_in_its_own_words = ("server's tool",)
    tools_in_text = r"`tools\.(process\.\w+)`"
    expansion = "Salute the region <arguments> now"
    lacks = frozenset({"helper", "reader", "session_start"})
    doubles: ClassVar = {"instructions": 2}
    takes_references = False
    passes_reasons_to_scripts = False
    hands_on_variables = False
    config_variable = ("VIBE_HOME", ".vibe")

    def install(self) -> Path:
        return tools.python_package(self.id, "mistral-vibe", "3.0.2", python="3.12")

    def configure(self, machine: Machine, model_url: str) -> None:
        config = [
            'active_model = "scripted"',
            "[[providers]]",
            'name = "local"',
            f'api_base = "{model_url}/v1"',
            'api_style = "openai"',
            "[[models]]",
            'name = "scripted"',
            'provider = "local"',
            'alias = "scripted"',
        ]
        machine.write(machine.home / ".vibe/config.toml", "\n".join(config) + "\n")

    def trust(self, machine: Machine) -> None:
        trusted = f'trusted = ["{machine.project}"]\n'
        machine.write(machine.home / ".vibe/trusted_folders.toml", trusted)

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("bash", {"command": command}),
            ("write_file", {"path": str(project / "ran.txt"), "content": "ran"}),
            ("read_file", {"path": str(project / "api/users.txt")}),
        ]

    def shell_calls(self, command: str) -> dict[str, Call]:
        def run(tool: str, arguments: dict[str, str]) -> Call:
            call = f"tools.{tool}({json.dumps(arguments)})"
            return "run_typescript", {"code": f"async function main() {{ return await {call}; }}"}

        return {
            "process.start": run("process.start", {"command": command}),
            "process.write": run("process.write", {"processId": "1", "text": command}),
        }

    def server_call(self, server: str, tool: str) -> Call:
        code = f"async function main() {{ return tools.mcp_{server}.{tool}({{}}); }}"
        return "run_typescript", {"code": code}

    def prompt(self, text: str) -> list[str]:
        return ["vibe", "--auto-approve", "--prompt", text]
