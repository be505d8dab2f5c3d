"""Gemini CLI."""

import hashlib
import json
from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.generate_content import GenerateContent
from ..host import USERS_RULE, Host
from ..machine import Machine
from ..model import Call


class Gemini(Host):
    id = "gemini"
    hook_switches: ClassVar = {
        ".gemini/settings.json": {"hooksConfig": {"enabled": False}},
        "project/.gemini/settings.json": {"hooksConfig": {"enabled": False}},
    }
    dialect = GenerateContent()
    has_parts = True
    own_rules = ("command",)
    location_of_own_rules = "global"
    # Without a terminal, it puts the context of a start before the prompt, which is then no command.
    contexts = ("after_tool",)
    expansion = "Salute the region north south now, first <argument 1>, then <argument 2>."
    approval = ("--yolo",)
    answers_doctor = ("global", "local")
    awaits_approval = True
    runs_untrusted = False
    gets_text_alone = True
    config_variable = ("GEMINI_CLI_HOME", "")
    adds_servers = ("global", "local")
    doubles: ClassVar = {"instructions": 2}
    layouts: ClassVar = {
        ("local", "another file name"): {
            "project/.gemini/settings.json": json.dumps({"context": {"fileName": ["RULES.md"]}}),
            "project/RULES.md": USERS_RULE,
        },
    }

    def install(self) -> Path:
        return tools.npm_package(self.id, "@google/gemini-cli", "0.72.0")

    def configure(self, machine: Machine, model_url: str) -> None:
        machine.variables |= {"GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_API_KEY": "scripted"}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        machine.merge_json(machine.home / ".gemini/settings.json", settings)

    def trust(self, machine: Machine) -> None:
        folders = {str(machine.project): "TRUST_FOLDER"}
        machine.merge_json(machine.home / ".gemini/trustedFolders.json", folders)
        files = (machine.project / ".gemini/agents").glob("*.md")
        agents = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
        record = machine.home / ".gemini/acknowledgments/agents.json"
        machine.merge_json(record, {str(machine.project): agents})

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("run_shell_command", {"command": command}),
            ("write_file", {"file_path": str(project / "ran.txt"), "content": "ran"}),
            ("read_file", {"file_path": str(project / "api/users.txt")}),
        ]

    def server_call(self, server: str, tool: str) -> Call:
        return f"mcp_{server}_{tool}", {}

    def prompt(self, text: str) -> list[str]:
        # With nobody to ask, it shows the model only the tools that are allowed.
        allow = ["--allowed-tools", "mcp_lwc_lwc_explore,mcp_all-limited_*,mcp_web-limited_*"]
        return ["gemini", "--model", "gemini-2.5-pro", *allow, "--prompt", text]

    def add_server(self, name: str, location: str) -> list[str]:
        scope = "user" if location == "global" else "project"
        return ["gemini", "mcp", "add", "--scope", scope, name, "cat"]
