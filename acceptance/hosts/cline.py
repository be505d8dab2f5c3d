"""Cline's CLI."""

from pathlib import Path
from typing import ClassVar

from .. import tools
from ..dialects.chat_completions import ChatCompletions
from ..host import Host
from ..machine import Machine
from ..model import Call


class Cline(Host):
    id = "cline"
    skills_in_a_folder = ("root",)
    dialect = ChatCompletions()
    has_parts = True
    lacks = frozenset({"helper", "reader"})
    expands_commands = False
    approval = ("--auto-approve", "true")
    doubles: ClassVar = {"instructions": 2}
    gets_text_alone = True
    lists_skill_names = True
    takes_references = False
    config_variable = ("CLINE_DIR", ".cline")

    def install(self) -> Path:
        return tools.npm_package(self.id, "cline", "3.0.76")

    def configure(self, machine: Machine, model_url: str) -> None:
        # Cline goes on without a plugin that is slow to load, as on a busy machine.
        machine.variables["CLINE_PLUGIN_IMPORT_TIMEOUT_MS"] = "60000"
        provider = ["-p", "openai-compatible", "-k", "unused", "-m", "scripted"]
        machine.run("cline", "auth", *provider, "-b", f"{model_url}/v1")

    def calls(self, project: Path, command: str) -> list[Call]:
        return [
            ("run_commands", {"commands": [command]}),
            ("editor", {"path": str(project / "ran.txt"), "new_text": "ran"}),
            ("read_files", {"files": [{"path": str(project / "api/users.txt")}]}),
        ]

    def server_call(self, server: str, tool: str) -> Call:
        return f"{server}__{tool}", {}

    def prompt(self, text: str) -> list[str]:
        # Without `--act`, a run goes on until the model calls a tool that ends it.
        return ["cline", "--act", text]
