# Sourced by the QEMU boards' scripts. Reads their arguments into $image, $fast and $disk, and
# leaves in "$@" the shared QEMU arguments, the words of $RVBOX_QEMU_ARGS, and what follows `--`.

fail() {
    echo "$0: $1" >&2
    exit 125
}

# QEMU takes a doubled comma in an option's value as a comma.
quote_commas() {
    printf %s "$1" | sed 's/,/,,/g'
}

[ $# -ge 1 ] || fail "usage: IMAGE [--fast] [--count] [--disk FILE] [--gdb] [-- QEMU-ARGUMENT...]"
[ -f "$1" ] || fail "no image at $1: run make"
command -v qemu-system-riscv32 >/dev/null ||
    fail "qemu-system-riscv32 is not installed (on Debian and Ubuntu: qemu-system-misc)"

image=$1 fast= disk= extra=$RVBOX_QEMU_ARGS
shift
while [ $# -gt 0 ]; do
    option=$1
    shift
    case $option in
    --fast) fast=1 ;;
    --count) extra="$extra -icount shift=0" ;;
    --gdb) extra="$extra -S -gdb tcp:127.0.0.1:${GDB_PORT:-3333}" ;;
    --disk)
        [ $# -ge 1 ] || fail "--disk needs a file"
        disk=$1
        shift
        ;;
    --) break ;;
    *) fail "unknown option $option" ;;
    esac
done

# Huge pages for QEMU's heap save a twentieth of a short run in page faults.
export GLIBC_TUNABLES="glibc.malloc.hugetlb=1${GLIBC_TUNABLES:+:$GLIBC_TUNABLES}"

# signal=off passes Ctrl-C to the firmware.
set -- -nodefaults -no-user-config -display none -chardev stdio,id=stdio,signal=off $extra "$@"
