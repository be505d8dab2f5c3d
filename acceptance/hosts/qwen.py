"""Qwen Code."""

from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import Host
from ..machine import Machine
from ..model import Call


class Qwen(Host):
    id = "qwen"
    hook_switches: ClassVar = {
        ".qwen/settings.json": {"disableAllHooks": True},
        "project/.qwen/settings.json": {"disableAllHooks": True},
    }
    dialect = ChatCompletions()
    has_parts = True
    own_rules = ("command", "edit", "server's tool")
    tools_in_text = r'\n- "(\w+)": "'
    lists_commands = True
    expansion = "Salute the region north south now, first <argument 1>, then <argument 2>."
    approval = ("--yolo",)
    tries_without_login = False
    doubles: ClassVar = {"instructions": 2}
    answers_doctor = ("global",)
    gets_text_alone = True
    config_variable = ("QWEN_HOME", ".qwen")

    def install(self) -> Path:
        return tools.npm_package(self.id, "@qwen-code/qwen-code", "0.24.4")

    def configure(self, machine: Machine, model_url: str) -> None:
        machine.variables |= {
            "OPENAI_BASE_URL": f"{model_url}/v1",
            "OPENAI_API_KEY": "unused",
            "OPENAI_MODEL": "scripted",
        }

    def trust(self, machine: Machine) -> None:
        machine.run("qwen", "mcp", "approve", "--all")

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("run_shell_command", {"command": command}),
            ("write_file", {"file_path": str(project / "ran.txt"), "content": "ran"}),
            ("read_file", {"file_path": str(project / "api/users.txt")}),
        ]

    def shell_calls(self, command: str) -> dict[str, Call]:
        return {"monitor": ("tool_call", {"name": "monitor", "arguments": {"command": command}})}

    def server_call(self, server: str, tool: str) -> Call:
        return "tool_call", {"name": f"mcp__{server}__{tool}", "arguments": {}}

    def prompt(self, text: str) -> list[str]:
        allow = ["--allowed-tools", "mcp__lwc__lwc_explore"]
        return ["qwen", "--auth-type", "openai", *allow, "--prompt", text]
