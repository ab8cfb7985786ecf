pico2_DRIVERS := pl011 rp2_usb usb_cdc
pico2_IMAGES := build/pico2/rvbox.uf2

RP2350_RISCV_FAMILY := 0xe48bff5a

build/pico2/%.uf2: build/pico2/%.elf boot/pico2/uf2.py
	$(CROSS)objcopy -O binary $< $(@:.uf2=.bin)
	$(PYTHON) boot/pico2/uf2.py $(@:.uf2=.bin) 0x10000000 $(RP2350_RISCV_FAMILY) $@

# `make` alone installs nothing. The two packages are unpacked by hand, because npm install would
# add a hundred more that only rp2350js's MCP server uses.
RP2350_MODULES := qemu/rp2350/node_modules
pico2_EMULATOR := $(RP2350_MODULES)/.installed

$(pico2_EMULATOR): qemu/rp2350/packages.sha512
	echo "Installing rp2350js from npm" >&2
	rm -rf $(RP2350_MODULES)
	mkdir -p $(RP2350_MODULES)/rp2350js $(RP2350_MODULES)/uf2
	cd $(RP2350_MODULES) && npm pack --loglevel=error rp2350js@2.0.1 uf2@2.0.0 >/dev/null && \
		sha512sum --quiet -c ../packages.sha512 && \
		for name in rp2350js uf2; do tar -xzf $$name-*.tgz --strip-components=1 -C $$name || exit; done
	rm $(RP2350_MODULES)/*.tgz
	touch $@
