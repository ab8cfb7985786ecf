#!/bin/sh
# QEMU's model of the HiFive1 Rev B. Semihosting lets the kernel, and only it, stop the emulator.
. "${0%/*}/common.sh"

[ -z "$disk" ] || fail "hifive1 keeps no files, so it takes no --disk"

exec qemu-system-riscv32 -M sifive_e,revb=true -kernel "$image" -serial chardev:stdio \
    -semihosting-config enable=on,target=native "$@"
