# Sourced by each board's script, with its arguments. Locks the --disk file for as long as the board
# runs, because two boards on one disk would erase each other's files. With --fast the caller is the
# host command, which holds that lock already.

lock_disk() {
    case " $* " in *" --fast "*) return ;; esac
    while [ $# -gt 1 ] && [ "$1" != --disk ]; do shift; done
    [ $# -gt 1 ] || return 0
    command -v flock >/dev/null || { echo "$0: a disk needs flock, of util-linux" >&2; exit 125; }
    command exec 9<>"$2" || exit 125
    flock -n 9 || { echo "$0: the disk $2 is in use by another rvbox" >&2; exit 125; }
}
lock_disk "$@"
