"""OpenCode 1 and 2."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import USERS_RULE
from ..machine import Machine
from ..model import Call
from ..scenarios import HostWithScenarios, Scenario
from ..scenarios.bridges import BROKEN_LWC

GROUPED = {"mcp": {"servers": {"other": {"type": "local", "command": ["no"], "disabled": True}}}}


class OpenCode(HostWithScenarios):
    id = "opencode"
    hook_switches: ClassVar = {
        ".config/opencode/opencode.json": {"plugin": []},
        "project/opencode.json": {"plugin": []},
    }
    dialect = ChatCompletions()
    has_parts = True
    bypass = ("--auto",)
    doubles: ClassVar = {"instructions": 2}
    answers_doctor: ClassVar[tuple[str, ...]] = ("global",)
    layouts: ClassVar = {
        ("global", "Claude Code's rules"): {".claude/CLAUDE.md": USERS_RULE},
        ("local", "a CLAUDE.md"): {"project/CLAUDE.md": USERS_RULE},
        ("local", "a CONTEXT.md"): {"project/CONTEXT.md": USERS_RULE},
        ("local", "servers under mcp.servers"): {
            "project/.opencode/opencode.jsonc": "// The team's.\n" + json.dumps(GROUPED),
            "project/AGENTS.md": USERS_RULE,
        },
    }

    def install(self) -> Path:
        return tools.npm_package(self.id, "opencode-ai", "1.19.5")

    def configure(self, machine: Machine, model_url: str) -> None:
        # Before it loads a plugin, OpenCode 1 waits for an npm install of its own.
        machine.variables |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model_url}/v1", "apiKey": "unused"},
            "models": {"scripted": {}},
        }
        config = {"model": "local/scripted", "provider": {"local": provider}}
        machine.merge_json(machine.home / ".config/opencode/opencode.json", config)

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("bash", {"command": command}),
            ("write", {"filePath": str(project / "ran.txt"), "content": "ran"}),
            ("read", {"filePath": str(project / "api/users.txt")}),
        ]

    def unasked(self, text: str) -> list[str]:
        name, *arguments = text.removeprefix("/").split()
        return [*self.prompt("--command"), name, *arguments]

    def server_call(self, server: str, tool: str) -> Call:
        return f"{server}_{tool}", {}

    def prompt(self, text: str) -> list[str]:
        return ["opencode", "run", text]

    def own_scenarios(self) -> Mapping[str, Scenario]:
        return BROKEN_LWC


class OpenCode2(OpenCode):
    expands_commands = False
    tools_in_text = r"- tools\.(opencode\.\w+)\("

    def name_in_hooks(self, tool: str) -> str:
        return tool.replace(".", "_")

    def unasked(self, text: str) -> list[str]:
        return self.prompt(text)

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("shell", {"command": command}),
            ("write", {"path": str(project / "ran.txt"), "content": "ran"}),
            ("read", {"path": str(project / "api/users.txt")}),
        ]

    def server_call(self, server: str, tool: str) -> Call:
        return "execute", {"code": f"return await tools.{server}.{tool}({{}});"}

    @property
    def name(self) -> str:
        return "opencode-2"

    def install(self) -> Path:
        return tools.npm_package(self.id, "@opencode/cli", "2.2.5")

    def prompt(self, text: str) -> list[str]:
        # The background service would carry one prompt's config over to the next.
        return ["opencode", "run", "--standalone", text]
