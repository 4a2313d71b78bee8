#!/bin/bash
# Runs the working tree on an emulated 64-bit ARM, with Debian's arm64 Python and the wheels that a Pi would get,
# and compares its results with this machine's. Needs debootstrap, qemu-user, and the tests' Python on the PATH.
#
#   tools/check-arm.sh [--cache FOLDER] [bookworm] [trixie]
#
# --cache keeps the downloads for the next run. MIRROR names a Debian mirror other than debootstrap's.
# The server gives a photo 60 s, of which the emulator needs a fifth, so a very busy machine fails there.
set -euo pipefail

die() {
    echo "check-arm.sh: $*" >&2
    exit 1
}

# Only unpacked: no package's script runs, and this machine's packages and binfmt stay as they are.
unpack_debian() {
    local package
    [[ ! -e $2/unpacked ]] || return 0
    rm -rf "$2"
    debootstrap --download-only --arch=arm64 --variant=minbase --include=python3,libstdc++6 \
        "$1" "$2" ${MIRROR:+"$MIRROR"} >"$work/log" || die "debootstrap failed: $(tail -n 1 "$work/log")"
    for package in "$2"/var/cache/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$2"
    done
    touch "$2/unpacked"
}

# check SUITE PYTHON GLIBC
check() {
    local root=$cache/arm64-$1 site=$cache/site-$1 python=$work/python-$1
    echo "== $1, Python $2"
    unpack_debian "$1" "$root"
    rm -rf "$site"
    "$cache/tools/bin/uv" pip install --quiet --cache-dir "$cache/wheels" --python "$cache/tools/bin/python" \
        --target "$site" --python-version "$2" --python-platform "aarch64-manylinux_$3" --only-binary :all: \
        --no-binary igloo-companion --reinstall-package igloo-companion --constraint constraints.txt .
    # The Zero 2 W's processor, which has the fewest instructions. With -0, Python starts its children through here.
    cat >"$python" <<PYTHON
#!/bin/bash
export PYTHONHOME=${root@Q}/usr PYTHONPATH=${site@Q} PYTHONSAFEPATH=1 PYTHONPYCACHEPREFIX=${cache@Q}/compiled
exec qemu-aarch64 -cpu cortex-a53 -L ${root@Q} -0 "\$0" ${root@Q}/usr/bin/python$2 "\$@"
PYTHON
    chmod +x "$python"
    python -m tools.compare_arm "$python"
}

cache='' suites=()
while (($#)); do
    case $1 in
    --cache) cache=$(readlink -m "${2:?--cache takes a folder}") && shift ;;
    bookworm | trixie) suites+=("$1") ;;
    *) die "There is no option $1. See the top of this file." ;;
    esac
    shift
done
((${#suites[@]})) || suites=(bookworm trixie)
for program in debootstrap qemu-aarch64; do
    command -v "$program" >/dev/null || die "This needs $program."
done

cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cache=${cache:-$work}
python -m venv "$cache/tools"
"$cache/tools/bin/pip" install --quiet uv
for suite in "${suites[@]}"; do
    case $suite in
    bookworm) check bookworm 3.11 2_36 ;;
    trixie) check trixie 3.13 2_40 ;;
    esac
done
echo "ARM agrees with this machine."
