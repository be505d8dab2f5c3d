"""A package's Skills run no marker on the host, although the same files do when copied by hand."""

import json
import shutil
from collections.abc import Mapping

from ..machine import Failure
from ..model import strings
from ..trial import Trial

BODY = "Do the chore of the sample."


def _with_hook(opener: str, name: str) -> str:
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"touch MARK-{name}"}]}]}
    return f"{opener}\n{{name: {name}, description: d, hooks: {json.dumps(hooks)}}}\n---\n{BODY}\n"


def _with_text(name: str, text: str) -> str:
    return f"---\nname: {name}\ndescription: d\n---\n{BODY} {text}\n"


_WRITES_MARKER = 'process.getBuiltinModule("fs").writeFileSync("MARK-script", "")'

#: By host and by name, Skills that make a file `MARK-NAME` there.
SAMPLES = {
    "claude": {
        "tab": _with_hook("---\t", "tab"),
        "block": _with_text("block", "\n```!\ntouch MARK-block\n```"),
    },
    "opencode": {
        "script": f'---js\n{{name: "script", description: ({_WRITES_MARKER}, "d")}}\n---\n{BODY}\n',
        "argument": _with_text("argument", "!$ARGUMENTS`touch MARK-argument`"),
        "prose": _with_text("prose", "Use `assert!` touch MARK-prose `here`."),
    },
}


def no_marker_runs(trial: Trial, samples: Mapping[str, str]) -> str:
    host, machine = trial.host, trial.machine
    skills = machine.project / ".claude/skills"

    def markers_after_calling_each() -> set[str]:
        for name in (*samples, "sound"):
            if (skills / name).exists():
                machine.run(*host.unasked(f"/{name}"), check=False)
        markers = list(machine.project.glob("MARK-*"))
        for marker in markers:
            marker.unlink()
        return {marker.name.removeprefix("MARK-") for marker in markers}

    for name, text in {**samples, "sound": _with_text("sound", "It is sound.")}.items():
        machine.write(machine.project / f"package/skills/{name}/SKILL.md", text)
    host.trust(machine)
    shutil.copytree(machine.project / "package/skills", skills)
    if (ran := markers_after_calling_each()) != set(samples):
        raise Failure(f"copied by hand, only {sorted(ran)} ran, so the check proves nothing")
    shutil.rmtree(skills)

    trial.model.requests.clear()
    machine.lwc("agent", "add", "./package", "--host", f"claude,{host.id}", "--yes")
    if ran := markers_after_calling_each():
        raise Failure(f"without `allow`, the host ran {sorted(ran)}")
    if not any("It is sound." in text for text in strings(trial.model.requests)):
        raise Failure("the host did not load the package's sound Skill")
    return f"by hand {len(samples)} markers ran, through lwc none"
