"""GitHub Copilot CLI."""

import json
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import USERS_RULE, Host
from ..machine import Machine
from ..model import Call

_NEIGHBOUR = {"neighbour": {"command": "env"}}


class CopilotCli(Host):
    id = "copilot-cli"
    hook_switches: ClassVar = {
        ".copilot/settings.json": {"disableAllHooks": True},
        "project/.github/copilot/settings.json": {"disableAllHooks": True},
    }
    trusts_subfolders = True
    dialect = ChatCompletions()
    has_parts = True
    bypass = ("--allow-all",)
    expands_commands = False
    approval = ("--allow-all-tools",)
    answers_doctor = ("global", "local")
    awaits_approval = True
    gets_text_alone = True
    config_variable = ("COPILOT_HOME", ".copilot")
    adds_servers = ("global",)
    layouts: ClassVar = {
        ("local", ".mcp.json"): {
            "project/.mcp.json": json.dumps({"mcpServers": _NEIGHBOUR}),
            "project/.github/copilot-instructions.md": USERS_RULE,
        },
        ("local", "servers at the top level"): {
            "project/.github/mcp.json": json.dumps(_NEIGHBOUR),
            "project/AGENTS.md": USERS_RULE,
        },
    }

    def install(self) -> Path:
        return tools.npm_package(self.id, "@github/copilot", "1.0.102")

    def configure(self, machine: Machine, model_url: str) -> None:
        machine.variables |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model_url}/v1",
            "COPILOT_MODEL": "scripted",
        }

    def trust(self, machine: Machine) -> None:
        folders = json.dumps({"trustedFolders": [str(machine.project)]})
        machine.write(machine.home / ".copilot/config.json", folders)

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("bash", {"command": command, "description": "Runs."}),
            ("create", {"path": str(project / "ran.txt"), "file_text": "ran"}),
            ("view", {"path": str(project / "api/users.txt")}),
        ]

    def name_in_hooks(self, tool: str) -> str:
        return "Bash" if tool == "bash" else tool

    def server_call(self, server: str, tool: str) -> Call:
        return f"{server}-{tool}", {}

    def prompt(self, text: str) -> list[str]:
        return ["copilot", "--allow-tool", "lwc(lwc_explore)", "-p", text]

    def add_server(self, name: str, location: str) -> list[str]:
        return ["copilot", "mcp", "add", name, "--", "cat"]
