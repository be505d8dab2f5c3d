"""Factory Droid."""

import json
import re
from pathlib import Path
from typing import Any, ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import USERS_RULE, Host
from ..machine import Machine
from ..model import TOOL, Call, Json, strings

USERS_HOOK = {"SessionStart": [{"hooks": [{"type": "command", "command": f"echo {USERS_RULE}"}]}]}


class WithToolSearch(ChatCompletions):
    """Droid names its MCP tools in a reminder, and the model must load one before it calls it."""

    def offered(self, request: Json) -> list[str]:
        reminders = "\n".join(text for text in strings(request) if "Deferred tools:" in text)
        return sorted(set(re.findall(rf"^\w+___{TOOL}$", reminders, re.MULTILINE)))

    def results(self, request: Json) -> list[Any]:
        return [result for result in super().results(request) if "Loaded 1 tool" not in result]

    def function_call(self, request: Json, tool: str) -> Call:
        if tool in super().offered(request):
            return super().function_call(request, tool)
        return "ToolSearch", {"query": f"select:{tool}"}


class Droid(Host):
    id = "droid"
    dialect = WithToolSearch()
    has_parts = True
    bypass = ("--skip-permissions-unsafe",)
    tools_in_text = r"Deferred tools:\n((?:\w+\n)+)"
    silent_events = frozenset({"prompt"})
    expansion = "Salute the region north south now, first <argument 1>, then <argument 2>."
    approval = ("--auto", "high")
    doubles: ClassVar = {"instructions": 2}
    answers_doctor = ("global",)
    config_variable = ("FACTORY_HOME_OVERRIDE", "")
    layouts: ClassVar = {
        ("local", "a hook in settings.json"): {
            "project/.factory/settings.json": json.dumps({"hooks": USERS_HOOK})
        },
        ("local", "the old hooks file"): {
            "project/.factory/hooks/hooks.json": json.dumps(USERS_HOOK)
        },
    }

    def install(self) -> Path:
        return tools.npm_package(self.id, "droid", "0.215.0")

    def configure(self, machine: Machine, model_url: str) -> None:
        model = {
            "model": "scripted",
            "baseUrl": f"{model_url}/v1",
            "apiKey": "unused",
            "provider": "generic-chat-completion-api",
        }
        # Otherwise the first request names only the servers that have connected by then.
        settings = {"customModels": [model], "blockOnMcpLoad": True}
        machine.merge_json(machine.home / ".factory/settings.json", settings)

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            (
                "Execute",
                {
                    "command": command,
                    "summary": "Runs.",
                    "riskLevel": "low",
                    "riskLevelReason": "None.",
                },
            ),
            ("Create", {"file_path": str(project / "ran.txt"), "content": "ran"}),
            ("Read", {"file_path": str(project / "api/users.txt")}),
        ]

    def server_call(self, server: str, tool: str) -> Call:
        return f"{server}___{tool}", {}

    def prompt(self, text: str) -> list[str]:
        return ["droid", "exec", "--model", "custom:scripted-0", text]
