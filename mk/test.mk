# make test; TESTS="tests/ui/test_prompt.py -k paste" narrows it.

TESTS ?= tests

.PHONY: test
test:
	$(need_packages) run test $(BOARDS)
	$(MAKE) -j$(JOBS) all native test-images $(BOARDS:%=emulator-%)
	$(PYTHON) -m pytest -q -n $(JOBS) --dist loadfile $(TESTS)
