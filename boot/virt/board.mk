virt_DRIVERS := plic ns16550 virtio_console cfi_flash

# Framing a stream is quicker with these extensions, which the translator needs anyway. GCC 12 crashes
# on some other files with them.
$(addprefix build/virt/obj/kernel/,frame.o receive.o lib/bytes.o): \
	FIRMWARE_CFLAGS += -march=rv32imc_zba_zbb
