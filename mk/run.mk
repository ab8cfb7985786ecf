# make run: the prompt on an emulated board, with its flash kept in disks/; or FILE=x.s.

need_packages = PYTHON=$(PYTHON) mk/packages.sh
RUN_IMAGE = $(or $($(BOARD)_IMAGES),build/$(BOARD)/rvbox.elf)

# The build is a second make, because it must not start before the packages are there.
.PHONY: run
run:
	$(need_packages) run $(BOARD)
	test -f $(RUN_IMAGE) || echo "Building rvbox for $(BOARD)" >&2
	$(MAKE) -j$(JOBS) $(RUN_IMAGE) build/rvbox emulator-$(BOARD) >&2
ifdef FILE
	build/rvbox run --board $(BOARD) "$$FILE"
else
	mkdir -p disks
	echo "Type exit to leave." >&2
	qemu/$(BOARD).sh $(RUN_IMAGE) $(if $(filter hifive1,$(BOARD)),,--disk disks/$(BOARD).disk)
endif
