#!/bin/sh
# The native board needs no emulator: IMAGE is a program. At a terminal, it gets the keys raw.
. "${0%/*}/lock.sh"
[ -t 0 ] || exec "$@"

modes=$(stty -g)
trap 'stty "$modes"' EXIT
stty raw -echo
"$@"
