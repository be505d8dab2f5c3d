"""Grok Build."""

import re
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import Host
from ..machine import Machine
from ..model import ARGUMENTS, TOOL, Call, Json, strings


class BehindUseTool(ChatCompletions):
    """Grok names only its servers to the model, which calls their tools through `use_tool`."""

    def offered(self, request: Json) -> list[str]:
        reminders = "\n".join(text for text in strings(request) if "MCP server" in text)
        return [f"lwc__{TOOL}" for _ in re.findall(r"^- lwc \(1 tool\)", reminders, re.MULTILINE)]

    def function_call(self, request: Json, tool: str) -> Call:
        return "use_tool", {"tool_name": tool, "tool_input": ARGUMENTS}


class Grok(Host):
    id = "grok"
    dialect = BehindUseTool()
    has_parts = True
    lacks = frozenset({"helper", "reader"})
    contexts = ("after_tool",)
    lists_commands = True
    reads_claudes_rules = True
    expansion = "Salute the region north south now, first <argument 1>, then <argument 2>."
    approval = ("--always-approve",)
    doubles: ClassVar = {"instructions": 2}
    config_variable = ("GROK_HOME", ".grok")

    def install(self) -> Path:
        return tools.npm_package(self.id, "@xai-official/grok", "1.0.41")

    def configure(self, machine: Machine, model_url: str) -> None:
        machine.variables["XAI_API_KEY"] = "unused"
        model = f'model = "scripted"\nbase_url = "{model_url}/v1"\napi_key = "unused"\n'
        # Otherwise each start waits ten seconds for its maker's list of models.
        features = "[features]\nremote_fetch = false\n"
        machine.write(machine.home / ".grok/config.toml", f"{features}\n[model.scripted]\n{model}")

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("run_terminal_command", {"command": command, "description": "Runs."}),
            ("write", {"file_path": str(project / "ran.txt"), "content": "ran"}),
            ("read_file", {"target_file": str(project / "api/users.txt")}),
        ]

    def shell_calls(self, command: str) -> dict[str, Call]:
        return {"monitor": ("monitor", {"command": command, "description": "Runs."})}

    def server_call(self, server: str, tool: str) -> Call:
        return "use_tool", {"tool_name": f"{server}__{tool}", "tool_input": {}}

    def prompt(self, text: str) -> list[str]:
        allow = ["--allow", "MCPTool(lwc__lwc_explore)"]
        return ["grok", "--trust", "--model", "scripted", *allow, "--single", text]
