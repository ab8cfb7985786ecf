#!/bin/sh
# distro.sh DISTRO TREE [COMMAND]   Runs the README's commands, or COMMAND, on the committed sources
# in a minimal installation of a distribution. TREE is made by debootstrap, and kept for next time;
# remove it to see the packages installed afresh. Needs root.
set -eu

case $1 in
debian-12) suite=bookworm components=main ;;
debian-13) suite=trixie components=main ;;
ubuntu-24.04) suite=noble components=main,universe ;;
*) echo "$0: unknown distribution $1" >&2 && exit 2 ;;
esac
tree=$2

# The file is saved by one run of the emulator and read back by the next.
readme='make run FILE=examples/hello.s &&
    build/rvbox cp --disk kept.disk examples/snake.s :kept.s &&
    build/rvbox cp --disk kept.disk :kept.s back.s && cmp examples/snake.s back.s &&
    make test'

if [ ! -x "$tree/usr/bin/make" ]; then
    mkdir -p "$tree"
    debootstrap --variant=minbase --include=make --components=$components $suite "$tree"
fi
# The tree reaches the network as its host does, which may be through a proxy with a certificate.
cp -R --parents /etc/hosts /usr/local/share/ca-certificates "$tree"

rm -rf "$tree/rvbox"
git archive --prefix=rvbox/ HEAD | tar -x -C "$tree"

# The mounts belong to a namespace of their own, so they end with the command.
unshare --mount sh -ec '
    mount --rbind /dev "$1/dev"
    mount --rbind /proc "$1/proc"
    exec env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin chroot "$1" sh -c "cd /rvbox && $2"
' - "$tree" "${3:-$readme}"
