virt_DRIVERS := plic ns16550 virtio_console cfi_flash

# Framing a stream is quicker with these extensions, which the translator needs anyway. GCC 12 crashes
# on some other files with them.
$(addprefix build/virt/obj/kernel/,frame.o receive.o lib/bytes.o): \
	FIRMWARE_CFLAGS += -march=rv32imc_zba_zbb

# A shared prologue and epilogue are two more indirect jumps a call, and QEMU is slow at those.
virt_COLD_CFLAGS := -mno-save-restore

# An executable's line table is read a byte at a time, and is often larger than its code.
build/virt/obj/apps/load/dwarf.o: virt_COLD_CFLAGS += -O2
