#!/bin/sh
# QEMU's virt machine. With --fast, standard input and output are a virtio console.
. "${0%/*}/lock.sh"
. "${0%/*}/common.sh"

DISK_BYTES=33554432
DISK_FLAG=0x801ffffc # as in boot/virt/board.c

if [ -n "$fast" ]; then
    # With ioeventfd, QEMU hands each write to another thread, which is ten times slower.
    set -- "$@" -global virtio-mmio.force-legacy=false -global virtio-mmio.ioeventfd=off \
        -device virtio-serial-device,max_ports=2 -device virtserialport,chardev=stdio,nr=1
else
    set -- "$@" -serial chardev:stdio
fi

if [ -n "$disk" ]; then
    if [ ! -s "$disk" ]; then
        # Filled in place, because the lock is on this file. One that was left short is no disk.
        head -c $DISK_BYTES /dev/zero | LC_ALL=C tr '\0' '\377' >"$disk" ||
            { true >"$disk"; fail "cannot create $disk"; }
    fi
    [ "$(wc -c <"$disk")" -eq $DISK_BYTES ] || fail "$disk is not a disk of virt, which has 32 MiB"
    set -- "$@" -drive "if=pflash,unit=1,format=raw,file.filename=$(quote_commas "$disk")" \
        -device loader,addr=$DISK_FLAG,data=1,data-len=4
fi

# The default CPU has F, D, Zba, Zbb and Zbs, which the translator uses. Without an MMU, a
# hypervisor or triggers, QEMU has less to track.
exec qemu-system-riscv32 -M virt -cpu rv32,mmu=false,h=false,debug=false -m 512M -bios "$image" "$@"
