"""Prints the keys that PyYAML finds in the front matter of each listed file.

python keys.py LIST
"""

import importlib
import json
import re
import sys
from pathlib import Path

# Only the environment that runs this file has PyYAML, so a type checker cannot follow an import.
yaml = importlib.import_module("yaml")

#: Hosts cut the front matter out in these ways: up to any `---`, or up to a line of it.
FENCES = (r"\s*---(.*?)---", r"\s*---\s*\n(.*?)\n---\s*(?:\n|$)")
#: With this value the key grants nothing, and lwc must keep it.
LIMIT = ("permissionMode", "plan")


def keys_of(text: str, fence: str) -> list[str]:
    block = re.match(fence, text, re.DOTALL)
    try:
        data = yaml.safe_load(block[1]) if block else None
    except yaml.YAMLError:
        return []
    pairs = data.items() if isinstance(data, dict) else ()
    return [str(key) for key, value in pairs if (key, value) != LIMIT]


def main() -> None:
    found = {}
    for file in json.loads(Path(sys.argv[1]).read_bytes()):
        text = Path(file).read_text(encoding="utf-8-sig")
        found[file] = [key for fence in FENCES for key in keys_of(text, fence)]
    print(json.dumps({"PyYAML": found}))


if __name__ == "__main__":
    main()
