#!/bin/sh
# package.sh TREE VERSION FOLDER   Makes a Debian package in FOLDER, with an installed TREE as /usr.
set -eu
umask 022

tree=$1 version=$2 root=$1.deb
rm -rf "$root"
mkdir -p "$root/DEBIAN"
cp -R "$tree" "$root/usr"
gzip -9n "$root/usr/share/man/man1/rvbox.1"
cp "$root/usr/share/doc/rvbox/LICENSE" "$root/usr/share/doc/rvbox/copyright"

# The newest version of the C library that either program asks for.
libc=$(objdump -p "$tree/bin/rvbox" "$tree/share/rvbox/build/native/rvbox.elf" |
    sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1)

# The alternatives are the names in Debian 13, and in Debian 12.
cat >"$root/DEBIAN/control" <<END
Package: rvbox
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The rvbox project
Section: education
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: libc6 (>= $libc), libcjson1, libserialport0, qemu-system-riscv | qemu-system-misc
Recommends: gdb-multiarch
Suggests: nodejs, openocd, gcc-riscv64-unknown-elf, picolibc-riscv64-unknown-elf
Description: RISC-V assembly lab that runs on a board or its emulator
 Assembles, runs, debugs and grades RV32 programs. The package has the host
 command, the firmware for each board, and the workbench for a browser.
END
dpkg-deb --root-owner-group -Zgzip --build "$root" "$3" >/dev/null
