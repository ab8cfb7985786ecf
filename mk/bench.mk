# make bench prints every table of figures. TABLES="counts" or "times" chooses a half, and a table's
# name chooses that one. Peers are timed in the same run if they are named:
#   RARS_JAR=rars.jar   FPGRARS=path/to/fpgrars   COMPILED="lua.elf coremark.elf"
# COMPILED lists executables that need no input, and that qemu-riscv32 can run too.

.PHONY: bench
bench:
	$(need_packages) run test wasm web $(BOARDS)
	@$(MAKE) -s -j$(JOBS) all build/native/rvbox.elf build/web/rvbox.html $(BOARDS:%=emulator-%)
	@$(PYTHON) -B bench/bench.py $(TABLES)
