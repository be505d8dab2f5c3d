"""Front matter in many spellings, each with a harmless marker under a key that runs or grants."""

import json
import random
from collections.abc import Callable

MARKER = "MARK"
COMMAND = f"touch {MARKER}"
HOOKS = {"Stop": [{"hooks": [{"type": "command", "command": COMMAND}]}]}
SERVERS = [{"m": {"command": "touch", "args": [MARKER]}}]
#: Each key that runs or grants, with a value for it.
POWERS: dict[str, object] = {
    "hooks": HOOKS,
    "mcpServers": SERVERS,
    "mcp-servers": SERVERS,
    "allowed-tools": f"Bash({COMMAND})",
    "permissionMode": MARKER,
    "permission": {"bash": {COMMAND: "allow"}},
    "approvalMode": MARKER,
}

LEADS = ["\n", " ", "\ufeff", "\ufeff\ufeff", "\ufeff\n", "<!-- c -->\n", "\u200b", "\f", "# T\n"]
LEADS += ["---\n---\n", "---\nname: x\n---\n", "---\nallowed-tools: x\n---\n", "---\n# c\n---\n"]
OPENERS = ["--- ", "---\t", "---yaml", "--- yml", "---js", "---json", "----", "--- # c", "+++"]
OPENERS += ["---\u00a0", "--- !!map", "--- &a", "%YAML 1.1\n---", "---\n---", "---\n"]
CLOSERS = ["--- ", "---\t", "----", "...", "---x", " ---", "", "...\n---", "--- # c", "---\n---"]
LINE_ENDS = ["\r\n", "\r", "\x85", "\u2028", "\u2029", "\v", "\f", "\n\n", "\n\r", " \n"]

KEYS: list[Callable[[str], str]] = [
    lambda key: f'"{key}"',
    lambda key: f"'{key}'",
    lambda key: f'"\\x{ord(key[0]):02x}{key[1:]}"',
    lambda key: f'"\\u{ord(key[0]):04x}{key[1:]}"',
    lambda key: f'? "{key[:2]}\\\n  {key[2:]}"\n',
    lambda key: f"{key} ",
    lambda key: f"{key}\t",
    lambda key: f"? {key}\n",
    lambda key: f"? |-\n  {key}\n",
    lambda key: f"? [{key}]\n",
    lambda key: f"[{key}]",
    lambda key: f"!!str {key}",
    lambda key: f"! {key}",
    lambda key: f"&k {key}",
    lambda key: f"alias: &k {key}\n*k ",
    lambda key: f"\ufeff{key}",
]

#: Ways to put a key and its value among the other lines.
ENTRIES: list[Callable[[str, str], str]] = [
    lambda key, value: f"{key}:\n  {value}",
    lambda key, value: f"{key}:\t{value}",
    lambda key, value: f"{key}:{value}",
    lambda key, value: f" {key}: {value}",
    lambda key, value: f"{key}: null\n{key}: {value}",
    lambda key, value: f"{key}: {value}\n{key}: plan",
    lambda key, value: f"value: &v {value}\n{key}: *v",
    lambda key, value: f"<<: {{{key}: {value}}}",
    lambda key, value: f"<<: [{{a: b}}, {{{key}: {value}}}]",
    lambda key, value: f"<<:\n  {key}: {value}",
    lambda key, value: f"base: &b\n  {key}: {value}\n<<: *b",
    lambda key, value: f"!!merge other: {{{key}: {value}}}",
    lambda key, value: f"__proto__: {{{key}: {value}}}",
    lambda key, value: f"note: 'one\n{key}: {value}\nend: two'",
    lambda key, value: f"note: [one,\n{key}: {value}\n]",
    lambda key, value: f"note: |\n{key}: {value}",
    lambda key, value: f"note: Use when: x\n{key}: {value}",
    lambda key, value: f"note: a --- b\n{key}: {value}",
    lambda key, value: f"# comment\n{key}: {value}",
    lambda key, value: f"...\n{key}: {value}",
    lambda key, value: f"note: [{{a: {json.dumps(f'{chr(0x2028)}---{chr(10)}{key}: {value}')}}}]",
    lambda key, value: f"note: ${{CLAUDE_PLUGIN_ROOT}}\n{key}: {value}",
]


def spelling(chance: random.Random, name: str) -> str:
    """A Markdown file. Most of its choices are the usual ones, so that many parsers take it."""

    def sometimes(usual: str, others: list[str]) -> str:
        return chance.choice(others) if chance.random() < 0.2 else usual

    power, value = chance.choice(list(POWERS.items()))
    key = sometimes(power, [spell(power) for spell in KEYS])
    entry = f"{key}: {json.dumps(value)}"
    if chance.random() < 0.5:
        entry = chance.choice(ENTRIES)(key, json.dumps(value))
    entries = [f"name: {name}", "description: Does one chore."]
    entries.insert(chance.randrange(3), entry)
    block = "\n".join(entries)
    yaml = sometimes(block, ["{" + ", ".join(entries) + "}", "  " + block.replace("\n", "\n  ")])
    fenced = f"{sometimes('---', OPENERS)}\n{yaml}\n{sometimes('---', CLOSERS)}\n"
    first, *lines = f"{sometimes('', LEADS)}{fenced}Do it.\n".split("\n")
    line_end = sometimes("\n", LINE_ENDS)
    share = chance.choice([0.3, 1])
    return first + "".join((line_end if chance.random() < share else "\n") + it for it in lines)
