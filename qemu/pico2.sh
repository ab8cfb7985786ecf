#!/bin/sh
# The Pico 2 under rp2350js, booted from the UF2 beside IMAGE. rp2350/run.js has the options.
here=${0%/*}

if ! command -v node >/dev/null || [ ! -d "$here/rp2350/node_modules" ]; then
    echo "$0: the Pico 2's emulator is not installed: install node and npm, then make rp2350js" >&2
    exit 125
fi

exec node "$here/rp2350/run.js" "$@"
