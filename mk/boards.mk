# make flash BOARD=B              write the firmware to a real board
# make debug [BOARD=B]            attach GDB to the firmware, halted in its emulator
# make debug BOARD=B PROBE=1      attach GDB to a real board, through OpenOCD
#
# A board.mk may set <board>_IMAGES, made from rvbox.elf, and <board>_EMULATOR, which installs one.

.PHONY: flash debug
.SECONDEXPANSION:

flash: build/rvbox build/$(BOARD)/rvbox.elf $$($(BOARD)_IMAGES)
	build/rvbox flash --board $(BOARD)

debug: build/$(BOARD)/rvbox.elf $$($(BOARD)_IMAGES) $(if $(PROBE),,$$($(BOARD)_EMULATOR))
	qemu/debug.sh $(BOARD) $< $(if $(PROBE),--probe)

# What the tests of the hardware layer need.
.PHONY: test-firmware
test-firmware: $(BOARDS:%=build/%/hardware.elf) build/pico2/hardware.uf2 rp2350js

build/native/pmp: build/native/obj/kernel/cpu/pmp.o
