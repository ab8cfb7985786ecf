pico2_RAM_KIB := 520
pico2_DRIVERS := pl011 rp2_usb usb_cdc
pico2_IMAGES := build/pico2/rvbox.uf2

RP2350_RISCV_FAMILY := 0xe48bff5a

build/pico2/%.uf2: build/pico2/%.elf boot/pico2/uf2.py
	$(CROSS)objcopy -O binary $< $(@:.uf2=.bin)
	$(PYTHON) boot/pico2/uf2.py $(@:.uf2=.bin) 0x10000000 $(RP2350_RISCV_FAMILY) $@

# `make` alone installs nothing.
pico2_EMULATOR := qemu/rp2350/node_modules/.package-lock.json

$(pico2_EMULATOR): qemu/rp2350/package-lock.json
	cd qemu/rp2350 && npm ci --ignore-scripts --no-audit --no-fund
