# shellcheck shell=bash
# A release is a virtual environment with its units. It is built beside the one that runs, which it never touches.

# A fingerprint of all that goes into a release, so that a second run has nothing to build or download.
release_name() {
    (
        cd "$1" || exit
        /usr/bin/python3 -c 'import sys; print(sys.version_info[:2])'
        find pyproject.toml constraints.txt companion firmware systemd -name __pycache__ -prune -o -type f -print0 |
            sort -z | xargs -0 sha256sum
    ) | sha256sum | cut -c 1-12
}

is_built() {
    [[ -e $1/complete ]] && "$1/bin/igloo" --help &>/dev/null
}

# build_release SOURCE RELEASE
build_release() {
    local free_mb needed_mb=1500
    rm -rf "$2"
    mkdir -p "$2/tmp"
    free_mb=$(df --block-size=1M --output=avail "$2" | tail -n 1)
    ((free_mb >= needed_mb)) || give_up "$2" "The card has $((free_mb)) MB free, and this needs $needed_mb MB."

    echo "Installing the program and its libraries. This takes a few minutes."
    # lgpio has to come from apt, so the system's packages are visible. Nothing else is taken from them
    # (--ignore-installed), so that no apt upgrade can change a library under the program.
    /usr/bin/python3 -m venv --system-site-packages "$2" || give_up "$2" "Python could not make $2."
    # Trixie keeps /tmp in memory, of which a Zero 2 W has too little for the downloads.
    TMPDIR=$2/tmp "$2/bin/python" -m pip install --quiet --disable-pip-version-check --no-cache-dir \
        --ignore-installed --no-warn-conflicts --only-binary :all: --constraint "$1/constraints.txt" "$1" ||
        give_up "$2" "pip failed, for the reason above. Is the Pi on the internet?"
    "$2/bin/igloo" --help >/dev/null || give_up "$2" "The new version does not run, for the reason above."

    rm -rf "$2/tmp"
    install -D -m 644 -t "$2/systemd" "$1"/systemd/igloo-*.{service,path}
    install -m 755 -t "$2/systemd" "$1/systemd/hotspot.sh"
    sync --file-system "$2"
    touch "$2/complete"
}

give_up() {
    rm -rf "$1"
    die "$2 What was installed before is untouched."
}
