#!/bin/sh
# The programs that the tests drive: a browser, a proxy, PortAudio with a virtual microphone,
# renderers for the sticker sheet and the printed parts, and checkers for the Pi's units and scripts.
exec "$(dirname "$0")/apt-install.sh" \
    chromium-headless-shell fonts-dejavu-core nginx-light \
    libportaudio2 libasound2-plugins pulseaudio pulseaudio-utils \
    poppler-utils openscad \
    systemd shellcheck
