#!/bin/bash
# Checks that a 64-bit Pi can install every dependency, at the versions of constraints.txt, with no compiler.
#
# uv resolves and unpacks them, because pip would evaluate the markers for this machine: it would leave out gpiod,
# and whatever else only a Pi needs.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet uv

# The installer builds the project's own wheel on the Pi, so the build's requirements count too.
python3 - >"$work/build.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    print(*tomllib.load(file)["build-system"]["requires"], sep="\n")
PYTHON

# check SYSTEM PYTHON GLIBC
check() {
    local site=$work/$1 foreign unpinned
    "$work/tools/bin/uv" pip install --quiet --cache-dir "$work/cache" --python "$work/tools/bin/python" \
        --target "$site" --python-version "$2" --python-platform "aarch64-manylinux_$3" --only-binary :all: \
        --constraint constraints.txt --requirement pyproject.toml --requirement "$work/build.txt"

    foreign=$(grep -LE '^Tag: .*(-any|_aarch64)\s*$' "$site"/*.dist-info/WHEEL || true)
    if [[ -n $foreign ]]; then
        echo "Not for aarch64: $foreign" >&2
        return 1
    fi
    echo "$1, Python $2: $(find "$site" -maxdepth 1 -name '*.dist-info' | wc -l) wheels," \
        "$(grep -l _aarch64 "$site"/*.dist-info/WHEEL | wc -l) of them compiled for aarch64."

    unpinned=$("$work/tools/bin/pip" freeze --path "$site" | tr _. -- | grep -vixFf <(tr _. -- <constraints.txt) |
        cut -d = -f 1 | xargs || true)
    [[ -z $unpinned ]] || echo "  Not in constraints.txt, so a Pi gets the newest: $unpinned"
}

check Bookworm 3.11 2_36
# Trixie's glibc is 2.41; what runs on an older one runs there too.
check Trixie 3.13 2_40
