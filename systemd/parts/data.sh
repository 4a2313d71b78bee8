# shellcheck shell=bash
# The data in $DATA as it was before an upgrade, which may migrate it. Stop the server before any of this.

save_data() {
    local copy=$DATA/before-upgrade.new
    [[ -e $DATA/igloo.sqlite3 ]] || return 0
    mkdir "$copy" && cp -a "$DATA"/igloo.sqlite3* "$copy" || return
    # Recordings never change, so hard links are enough on a disk that has them.
    if [[ -d $DATA/boxes ]]; then
        cp -al "$DATA/boxes" "$copy" 2>/dev/null || cp -a --remove-destination "$DATA/boxes" "$copy" || return
    fi
    sync --file-system "$copy" && mv -T "$copy" "$DATA/before-upgrade"
}

# What the new release left is kept, since someone may have played on it.
put_data_back() {
    local saved=$DATA/before-upgrade left file
    if [[ -d $saved ]] && ! is_sound_and_unmigrated "$saved"; then
        left=$(mktemp -d "$DATA/failed-upgrade.XXXX") || return
        for file in "$DATA"/igloo.sqlite3* "$DATA/boxes"; do
            [[ ! -e $file ]] || mv "$file" "$left" || return
        done
        mv "$saved"/* "$DATA" || return
        sync --file-system "$DATA"
        echo "install.sh: The data is back as it was before the upgrade. Anything entered since is only in $left." >&2
    fi
    forget_saved_data
}

# The release before can go on with such a database, and then nothing that was entered meanwhile is undone.
is_sound_and_unmigrated() {
    /usr/bin/python3 - "$1/igloo.sqlite3" "$DATA/igloo.sqlite3" 2>/dev/null <<'PYTHON'
import sqlite3, sys
old, new = (sqlite3.connect(f"file:{path}?mode=ro", uri=True) for path in sys.argv[1:])
old_version, new_version = (each.execute("PRAGMA user_version").fetchone() for each in (old, new))
sys.exit(old_version != new_version or new.execute("PRAGMA quick_check").fetchone() != ("ok",))
PYTHON
}

forget_saved_data() {
    rm -rf "$DATA/before-upgrade" "$DATA/before-upgrade.new"
}
