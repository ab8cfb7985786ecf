#!/bin/sh
# The Pico 2 under rp2350js, booted from the UF2 beside IMAGE. rp2350/run.js has the options.
here=${0%/*}

if ! command -v node >/dev/null || [ ! -f "$here/rp2350/node_modules/.installed" ]; then
    echo "$0: rp2350js is missing: install node and npm, then run make emulator-pico2" >&2
    exit 125
fi

. "$here/lock.sh"
exec node "$here/rp2350/run.js" "$@"
