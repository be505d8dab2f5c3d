"""CodeBuddy Code, as its maker's SDK for Python bundles it."""

from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import Host
from ..machine import Machine
from ..model import Call


class CodeBuddy(Host):
    id = "codebuddy"
    dialect = ChatCompletions()
    has_parts = True
    tools_in_text = r"(?s)\n([A-Z]\w+): (?=.*</available_deferred_tools>)"
    doubles: ClassVar = {"instructions": 2}
    approval = ("--dangerously-skip-permissions",)
    config_variable = ("CODEBUDDY_CONFIG_DIR", ".codebuddy")

    def install(self) -> Path:
        programs = tools.python_package(self.id, "codebuddy-agent-sdk", "0.3.274")
        (bundled,) = programs.parent.glob("lib/*/site-packages/codebuddy_agent_sdk/bin")
        return bundled

    def configure(self, machine: Machine, model_url: str) -> None:
        (machine.bin / "codebuddy").symlink_to(self.install() / "codebuddy-headless")
        model = {
            "id": "scripted",
            "url": f"{model_url}/v1/chat/completions",
            "apiKey": "unused",
            "supportsToolCall": True,
        }
        machine.merge_json(machine.home / ".codebuddy/models.json", {"models": [model]})

    def trust(self, machine: Machine) -> None:
        settings = machine.project / ".codebuddy/settings.local.json"
        machine.merge_json(settings, {"enableAllProjectMcpServers": True})

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("Bash", {"command": command}),
            ("Write", {"file_path": str(project / "ran.txt"), "content": "ran"}),
            ("Read", {"file_path": str(project / "api/users.txt")}),
        ]

    def shell_calls(self, command: str) -> dict[str, Call]:
        call = {"toolName": "Monitor", "params": {"command": command}}
        return {"Monitor": ("DeferExecuteTool", call)}

    def server_call(self, server: str, tool: str) -> Call:
        return "DeferExecuteTool", {"toolName": f"mcp__{server}__{tool}", "params": {}}

    def prompt(self, text: str) -> list[str]:
        allow = ["--allowedTools", "mcp__lwc__lwc_explore"]
        return ["codebuddy", *allow, "--model", "scripted", "--print", text]
