#!/bin/sh
# debug.sh BOARD IMAGE [--probe] [GDB-ARGUMENT...]
#
# Runs GDB on the firmware: in the board's emulator, halted at reset, or with --probe on a real
# board. GDB has the terminal, so the emulator's console is a pipe and a file beside IMAGE.
board=$1 image=$2 root=${0%/*}/..
shift 2
GDB=${GDB:-gdb-multiarch}

need() {
    command -v "$1" >/dev/null && return
    echo "$0: $1 is not installed (on Debian and Ubuntu: apt install $1)" >&2
    exit 125
}
need "$GDB"

if [ "$1" = --probe ]; then
    shift
    need openocd
    config=$root/boot/$board/openocd.cfg
    [ -f "$config" ] || { echo "$0: $board exists only as an emulator" >&2; exit 125; }
    # The Pico 2's configuration has two cores to choose from, and a pipe serves only one.
    ports="set USE_CORE rv0; gdb_port pipe; telnet_port disabled; tcl_port disabled"
    exec "$GDB" "$image" -ex "target extended-remote | openocd -c '$ports' -f '$config'" "$@"
fi

console=${image%/*}/console
rm -f "$console.in"
mkfifo "$console.in"
echo "The console: type into $console.in (cat > $console.in), and read $console.out (tail -f)."

# In a session of its own, the emulator does not get the Ctrl-C that is meant for GDB.
setsid "$root/qemu/$board.sh" "$image" --gdb <>"$console.in" >"$console.out" &
emulator=$!
trap 'kill $emulator 2>/dev/null; rm -f "$console.in"' EXIT
trap : INT
trap exit HUP TERM
"$GDB" "$image" -ex "target remote 127.0.0.1:${GDB_PORT:-3333}" "$@"
