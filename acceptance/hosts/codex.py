"""Codex."""

import json
import subprocess
from pathlib import Path
from typing import Any, ClassVar

from .. import tools
from ..dialects.responses import Responses
from ..host import USERS_RULE, Host
from ..machine import Failure, Machine
from ..model import Call


class Codex(Host):
    id = "codex"
    hook_switches: ClassVar = {
        ".codex/config.toml": "\n[features]\nhooks = false\n",
        "project/.codex/config.toml": "\n[features]\nhooks = false\n",
    }
    dialect = Responses()
    has_parts = True
    own_rules = ("command",)
    bypass = ("--dangerously-bypass-approvals-and-sandbox",)
    tools_in_text = r"declare const tools: \{ (\w+)"
    unseen_shells = frozenset({"write_stdin"})
    lacks = frozenset({"reader"})
    expansion = "Salute the region <arguments> now"
    writes = ("first.txt", "ran.txt")
    approval = ("--sandbox", "danger-full-access")
    answers_doctor = ("global", "local")
    awaits_approval = True
    gets_text_alone = True
    config_variable = ("CODEX_HOME", ".codex")
    adds_servers = ("global",)
    doubles: ClassVar = {"instructions": 2, "skills": 2}
    lists_skill_paths = True
    layouts: ClassVar = {
        ("global", "a blank override"): {
            ".codex/AGENTS.override.md": "\n",
            ".codex/AGENTS.md": USERS_RULE,
        },
        ("local", "an override"): {
            "project/AGENTS.override.md": USERS_RULE,
            "project/AGENTS.md": "Hidden before lwc came.",
        },
        ("local", "a fallback name"): {
            "project/.codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n',
            "project/TEAM.md": USERS_RULE,
        },
    }

    def install(self) -> Path:
        return tools.npm_package(self.id, "@openai/codex", "0.177.3")

    def configure(self, machine: Machine, model_url: str) -> None:
        config = f"""model_provider = "scripted"

[model_providers.scripted]
name = "Scripted"
base_url = "{model_url}/v1"
wire_api = "responses"

[analytics]
enabled = false
"""
        machine.write(machine.home / ".codex/config.toml", config)

    def trust(self, machine: Machine) -> None:
        """Trusts the folder and reviews the hooks through the server that Codex's own UI uses."""
        with _AppServer(machine) as server:
            server.set("projects", {str(machine.project): {"trust_level": "trusted"}})
            (listing,) = server.call("hooks/list", {"cwds": [str(machine.project)]})["data"]
            reviews = {
                hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]
            }
            server.set("hooks.state", reviews)

    def calls(self, project: Path, command: str) -> list[Call]:
        def run(tool: str, argument: Any) -> Call:
            return "exec", {"input": f"text(await tools.{tool}({json.dumps(argument)}));"}

        added = "".join(f"*** Add File: {project / name}\n+ran\n" for name in self.writes)
        return [
            run("exec_command", {"cmd": command}),
            run("apply_patch", f"*** Begin Patch\n{added}*** End Patch"),
            run("exec_command", {"cmd": f"cat {project}/api/users.txt"}),
        ]

    def name_in_hooks(self, tool: str) -> str:
        return "Bash" if tool == "exec_command" else tool

    def call_command(self, name: str, arguments: str) -> str:
        return f"${name} {arguments}"

    def server_call(self, server: str, tool: str) -> Call:
        return "exec", {"input": f"text(await tools.mcp__{server}__{tool}({{}}));"}

    def prompt(self, text: str) -> list[str]:
        return ["codex", "exec", text]

    def add_server(self, name: str, location: str) -> list[str]:
        return ["codex", "mcp", "add", name, "--", "cat"]


class _AppServer(subprocess.Popen[str]):
    def __init__(self, machine: Machine) -> None:
        super().__init__(
            ["codex", "app-server"],
            cwd=machine.project,
            env=machine.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.calls = 0
        self.call("initialize", {"clientInfo": {"name": "acceptance", "version": "1"}})

    def set(self, key: str, value: Any) -> None:
        self.call("config/value/write", {"keyPath": key, "value": value, "mergeStrategy": "upsert"})

    def call(self, method: str, params: Any) -> Any:
        assert self.stdin and self.stdout
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params}
        print(json.dumps(request), file=self.stdin, flush=True)
        messages = map(json.loads, self.stdout)
        replies = (message for message in messages if message.get("id") == self.calls)
        reply: dict[str, Any] = next(replies, {})
        if "result" not in reply:
            raise Failure(f"codex app-server answers {method} with {reply}")
        return reply["result"]
