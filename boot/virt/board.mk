virt_RAM_KIB := 524288
virt_DRIVERS := plic ns16550 virtio_console cfi_flash
