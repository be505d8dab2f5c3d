"""What the scenarios need to know of a host."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from .machine import Machine
from .model import Call, Dialect

#: Stands for the user's own instructions in a layout.
USERS_RULE = "Indent with seven spaces."

#: Files by their path from the home folder, where the project is `project`. A `Path` is a link.
Layout = Mapping[str, str | Path]


class Host(ABC):
    #: lwc's name for the host.
    id: ClassVar[str]
    dialect: ClassVar[Dialect]
    #: The surfaces that reach the model more than once when every target is installed in both
    #: locations, and how often.
    doubles: ClassVar[Mapping[str, int]] = {}
    #: The locations at which `lwc agent doctor` can ask the host itself.
    answers_doctor: ClassVar[tuple[str, ...]] = ()
    #: Whether the host holds a local install back until `trust` has run, and doctor can tell.
    awaits_approval: ClassVar[bool] = False
    #: Whether the host answers a prompt in a folder that the user has not trusted.
    runs_untrusted: ClassVar[bool] = True
    #: The locations at which `add_server` works.
    adds_servers: ClassVar[tuple[str, ...]] = ()
    #: Ways in which people keep their files, by location and name. In each, lwc's surfaces and
    #: `USERS_RULE` must reach the model once.
    layouts: ClassVar[Mapping[tuple[str, str], Layout]] = {}
    #: By location, the surfaces that lwc writes for later releases than the pinned one.
    too_old_for: ClassVar[Mapping[str, set[str]]] = {}
    #: Whether the host can start any MCP server, and not only lwc's through a bridge.
    has_mcp: ClassVar[bool] = True
    #: The variable that moves the host's global files, and its default, from the home folder.
    config_variable: ClassVar[tuple[str, str] | None] = None
    #: Whether the model is shown a Skill's path, which is counted in place of its description.
    lists_skill_paths: ClassVar[bool] = False
    #: Whether the model is shown no more of a Skill than its name, in a list.
    lists_skill_names: ClassVar[bool] = False
    #: Whether a server's entry can refer to the environment, for a variable and a bearer token.
    takes_references: ClassVar[bool] = True
    #: Whether a variable of the host's environment can reach a stdio server.
    hands_on_variables: ClassVar[bool] = True
    #: Whether the host contacts a server that has an OAuth client before anyone has signed in.
    tries_without_login: ClassVar[bool] = True
    #: Whether the model must get the tool's text without the structured result.
    gets_text_alone: ClassVar[bool] = False
    #: Whether the host takes enough of a team's other parts for the scenario `parts`, and where.
    has_parts: ClassVar[bool] = False
    location_of_parts: ClassVar[str] = "local"
    #: The parts of that scenario which the host does not get.
    lacks: ClassVar[frozenset[str]] = frozenset()
    #: Whether a command can be called without a terminal, and what the model then gets.
    expands_commands: ClassVar[bool] = True
    expansion: ClassVar[str] = "Salute the region north south now, first north, then south."
    #: Whether the model is offered a command as it is a Skill.
    lists_commands: ClassVar[bool] = False
    #: Whether it puts each of Claude Code's rules before its model, whatever the rule's scope.
    reads_claudes_rules: ClassVar[bool] = False
    #: The events whose hooks have something to say to the model in that scenario.
    contexts: ClassVar[tuple[str, ...]] = ("session_start", "after_tool")
    #: The events that the host does not report without a terminal.
    silent_events: ClassVar[frozenset[str]] = frozenset()
    #: The files that the second of `calls` writes.
    writes: ClassVar[tuple[str, ...]] = ("ran.txt",)
    #: Finds the names of tools that a request offers in its text, and not in its list of tools.
    tools_in_text: ClassVar[str | None] = None
    #: Tools that can start a command, and whose calls the host shows to no hook.
    unseen_shells: ClassVar[frozenset[str]] = frozenset()
    #: Whether a guard's reason reaches the model for a tool that its script has called.
    passes_reasons_to_scripts: ClassVar[bool] = True
    #: For a host that takes a machine's policy: by file from the home folder, what a user or a
    #: project can set against hooks. Text is appended, and keys are set in JSON.
    hook_switches: ClassVar[Mapping[str, str | dict[str, Any]]] = {}
    #: Whether its trust in a project covers the folders in it.
    trusts_subfolders: ClassVar[bool] = False
    #: Whose Skills it reads when it is started in a monorepo's folder `web`.
    skills_in_a_folder: ClassVar[tuple[str, ...]] = ("root", "web")
    #: Options with which the host calls any tool without asking.
    approval: ClassVar[tuple[str, ...]] = ()
    #: Options for the host's most permissive mode, where `approval` is not that.
    bypass: ClassVar[tuple[str, ...]] = ()
    #: Keys of a server's entry that bring its tools before the model, as lines of TOML.
    keys_to_show_tools: ClassVar[tuple[str, ...]] = ()
    #: What lwc denies by the host's own rules too, as the scenario `policy` names it.
    own_rules: ClassVar[tuple[str, ...]] = ()
    location_of_own_rules: ClassVar[str] = "local"
    #: What the host stops without the guard's reason: its own rule comes first, or it drops the reason.
    stops_in_its_own_words: ClassVar[tuple[str, ...]] = ()

    @property
    def name(self) -> str:
        """What `--host` selects. Two releases of one host need two names."""
        return self.id

    @abstractmethod
    def install(self) -> Path:
        """Installs the pinned copy, once, and returns the folder of its programs."""

    @abstractmethod
    def configure(self, machine: Machine, model_url: str) -> None:
        """Points the host at the scripted model. Runs before lwc is installed."""

    def trust(self, machine: Machine) -> None:
        """Takes the trust steps that lwc leaves to the user. Runs after lwc is installed."""

    @abstractmethod
    def prompt(self, text: str) -> list[str]:
        """The command that answers one prompt and exits."""

    def unasked(self, text: str) -> list[str]:
        return [*self.prompt(text), *self.approval]

    def unrestricted(self, text: str) -> list[str]:
        return [*self.prompt(text), *(self.bypass or self.approval)]

    def call_command(self, name: str, arguments: str) -> str:
        """What the user types."""
        return f"/{name} {arguments}"

    def calls(self, project: Path, command: str) -> list[Call]:
        """Calls of the host's own tools: run the command, write `writes`, read `api/users.txt`."""
        raise NotImplementedError

    def shell_calls(self, command: str) -> Mapping[str, Call]:
        """By tool, a call that runs the command, for each that can and that `calls` has not."""
        return {}

    def server_call(self, server: str, tool: str) -> Call:
        """A call of a server's tool that has no arguments."""
        return f"mcp__{server}__{tool}", {}

    def name_in_hooks(self, tool: str) -> str:
        """What the host calls an offered tool in a hook's input."""
        return tool

    def add_server(self, name: str, location: str) -> list[str]:
        """The host's own command that adds a server to its files."""
        raise NotImplementedError
