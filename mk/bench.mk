# make bench prints every table of figures; TABLES="cost translator" chooses some. With
# RARS_JAR=rars.jar, RARS is timed in the same run.

.PHONY: bench
bench:
	$(need_packages) run test $(BOARDS)
	@$(MAKE) -s -j$(JOBS) all $(BOARDS:%=emulator-%)
	@$(PYTHON) -B bench/bench.py $(TABLES)
