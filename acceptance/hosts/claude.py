"""Claude Code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.messages import Messages
from ..host import USERS_RULE
from ..machine import Machine
from ..model import Call
from ..scenarios import HostWithScenarios, Scenario, plugin
from ..trial import SURFACES, Trial


class Claude(HostWithScenarios):
    id = "claude"
    hook_switches: ClassVar = {
        ".claude/settings.json": {"disableAllHooks": True},
        "project/.claude/settings.json": {"disableAllHooks": True},
    }
    dialect = Messages()
    has_parts = True
    stops_in_its_own_words = ("edit", "read", "server's tool")
    own_rules = ("command", "edit", "read", "server's tool")
    # It refuses its mode without permissions to root, which a scenario is in its namespace.
    bypass = ("--allowedTools", "Bash,Edit,Write,Read,mcp__limited")
    keys_to_show_tools = ("alwaysLoad = true",)
    tools_in_text = r"before calling them:\n((?:\w+\n)+)"
    lists_commands = True
    approval = ("--allowedTools", "Bash,Write")
    answers_doctor = ("global", "local")
    awaits_approval = True
    gets_text_alone = True
    config_variable = ("CLAUDE_CONFIG_DIR", ".claude")
    adds_servers = ("global", "local")
    doubles: ClassVar = {"instructions": 2}
    layouts: ClassVar = {
        ("local", "only AGENTS.md"): {"project/AGENTS.md": USERS_RULE},
        ("local", ".claude/CLAUDE.md"): {"project/.claude/CLAUDE.md": USERS_RULE},
        ("local", "CLAUDE.local.md"): {
            "project/CLAUDE.local.md": USERS_RULE,
            "project/AGENTS.md": "Hidden before lwc came.",
        },
        ("local", "an import"): {
            "project/CLAUDE.md": "@AGENTS.md",
            "project/AGENTS.md": USERS_RULE,
        },
        ("local", "a link"): {
            "project/AGENTS.md": USERS_RULE,
            "project/CLAUDE.md": Path("AGENTS.md"),
        },
    }

    def install(self) -> Path:
        return tools.npm_package(self.id, "@anthropic-ai/claude-code", "2.1.358")

    def configure(self, machine: Machine, model_url: str) -> None:
        machine.variables |= {
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "scripted",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # The default with Anthropic's own endpoint: MCP tools are hidden until searched for.
            "ENABLE_TOOL_SEARCH": "true",
        }

    def trust(self, machine: Machine) -> None:
        projects = {str(machine.project): {"hasTrustDialogAccepted": True}}
        machine.merge_json(machine.home / ".claude.json", {"projects": projects})
        file = machine.project / ".mcp.json"
        servers = json.loads(file.read_bytes())["mcpServers"] if file.exists() else {}
        approval = {"enabledMcpjsonServers": list(servers)}
        machine.merge_json(machine.project / ".claude/settings.local.json", approval)

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("Bash", {"command": command}),
            ("Write", {"file_path": str(project / "ran.txt"), "content": "ran"}),
            ("Read", {"file_path": str(project / "api/users.txt")}),
        ]

    def shell_calls(self, command: str) -> dict[str, Call]:
        return {"Monitor": ("Monitor", {"command": command, "description": "Runs."})}

    def prompt(self, text: str) -> list[str]:
        # No tool is allowed here, so the call succeeds only through lwc's permission.
        return ["claude", "--permission-mode", "default", "-p", text]

    def add_server(self, name: str, location: str) -> list[str]:
        scope = "user" if location == "global" else "project"
        return ["claude", "mcp", "add", "--scope", scope, name, "--", "cat"]

    def own_scenarios(self) -> Mapping[str, Scenario]:
        return {
            "permission": _call_is_denied_without_the_permission,
            "plugin": plugin.is_the_same_through_lwc,
        }


def _call_is_denied_without_the_permission(trial: Trial) -> str:
    trial.agent("install", "global", "--skip", "permissions")
    trial.host.trust(trial.machine)
    trial.expect("with no permission", dict.fromkeys(SURFACES, 1) | {"page": 0})
    return "denied without it"
