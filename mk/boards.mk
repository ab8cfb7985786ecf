# make flash BOARD=B              write the firmware to a real board
# make debug [BOARD=B]            attach GDB to the firmware, halted in its emulator
# make debug BOARD=B PROBE=1      attach GDB to a real board, through OpenOCD
# make emulator-B                 install what B's emulator needs from outside the system's packages
#
# A board.mk may set <board>_IMAGES, made from rvbox.elf, and <board>_EMULATOR, the installed files.

.PHONY: flash debug test-images $(BOARDS:%=emulator-%)
.SECONDEXPANSION:

$(BOARDS:%=emulator-%): emulator-%: $$($$*_EMULATOR)

flash: build/rvbox build/$(BOARD)/rvbox.elf $$($(BOARD)_IMAGES)
	build/rvbox flash --board $(BOARD)

debug: build/$(BOARD)/rvbox.elf $$($(BOARD)_IMAGES) $(if $(PROBE),,emulator-$(BOARD))
	qemu/debug.sh $(BOARD) $< $(if $(PROBE),--probe)

test-images: $(BOARDS:%=build/%/hardware.elf) build/pico2/hardware.uf2

build/native/pmp: build/native/obj/kernel/cpu/pmp.o
