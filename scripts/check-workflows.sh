#!/usr/bin/env bash
# Lints the GitHub workflows, and the shell inside them.
set -euo pipefail
cd "$(dirname "$0")/.."

linters=$(scripts/install-conda.sh actionlint-1.7.12 actionlint=1.7.12 shellcheck=0.11.0)
"$linters/actionlint" -shellcheck "$linters/shellcheck" .github/workflows/*.yml
# The audit's guide has a workflow for users to copy.
# shellcheck disable=SC2016  # The backquotes are Markdown fences.
sed -n '/^```yaml$/,/^```$/{/^```/!p}' docs/audit.md | "$linters/actionlint" -shellcheck "$linters/shellcheck" -
