#!/bin/bash
# Opens the hotspot while the box has no network, and now and then lets go of an unused one to look for home.
set -euo pipefail
export LC_ALL=C # nmcli translates its states

PROFILE=igloo-hotspot
# igloo-wifi.service has this folder while it tries a network for the owner.
JOINING=${JOINING:-/run/igloo-wifi}
SECONDS_BETWEEN_LOOKS=15
# Long enough for a scan, a handshake and DHCP, and for a hiccup of the router in mid-game.
LOOKS_OFFLINE=4
# The radio cannot be a hotspot and join a network at once. After a power cut the Pi is up before the router,
# and would stay a hotspot for good if it never let go.
LOOKS_UNUSED=40

# Prints "hotspot DEVICE", "online", "offline" or "no-radio".
situation() {
    nmcli --terse --fields TYPE,STATE,DEVICE,CONNECTION device | awk -F: -v profile="$PROFILE" '
        $1 == "wifi" && $4 == profile { hotspot = $3 }
        ($1 == "wifi" || $1 == "ethernet") && $2 ~ /^connected/ { online = 1 }
        $1 == "wifi" && $2 != "unavailable" && $2 != "unmanaged" { radio = 1 }
        END { print hotspot ? "hotspot " hotspot : online ? "online" : radio ? "offline" : "no-radio" }'
}

# When iw cannot tell, a game may be going on.
in_use() {
    local phones
    phones=$(iw dev "$1" station dump) || return 0
    [[ $phones == *Station* ]]
}

knows_another_network() {
    nmcli --terse --fields TYPE,AUTOCONNECT,NAME connection |
        awk -F: -v profile="$PROFILE" '
            $1 == "802-11-wireless" && $2 == "yes" && $3 != profile { known = 1 }
            END { exit !known }'
}

# The installer only writes the profile's file.
nmcli connection reload

before=
looks=0
while true; do
    found=$(situation)
    read -r now device <<<"$found"
    if [[ -e $JOINING ]]; then
        now=joining
    elif [[ $now == hotspot ]] && in_use "$device"; then
        now=in-use
    fi
    [[ $now == "$before" ]] || looks=0
    before=$now
    looks=$((looks + 1))

    if [[ $now == offline ]] && ((looks > LOOKS_OFFLINE)); then
        echo "There is no network: opening the hotspot."
        nmcli connection up id "$PROFILE" >/dev/null || echo "The hotspot did not open; it will be tried again."
        looks=0
    elif [[ $now == hotspot ]] && ((looks > LOOKS_UNUSED)) && knows_another_network; then
        echo "Nobody is on the hotspot: closing it to look for a known network."
        nmcli connection down id "$PROFILE" >/dev/null
    elif [[ $now == no-radio ]] && ((looks == LOOKS_OFFLINE)); then
        echo "Wi-Fi is off or absent, so there is no hotspot. Set the WLAN country in raspi-config."
    fi
    sleep "$SECONDS_BETWEEN_LOOKS"
done
