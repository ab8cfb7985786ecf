virt_DRIVERS := plic ns16550 virtio_console cfi_flash
