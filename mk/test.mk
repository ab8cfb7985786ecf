# make test; TESTS="tests/ui/test_prompt.py -k paste" narrows it.

TESTS ?= tests

.PHONY: test
test:
	$(need_packages) run test wasm web $(BOARDS)
	$(MAKE) -j$(JOBS) all native test-images build/wasm/rvbox.wasm build/web/rvbox.html $(BOARDS:%=emulator-%)
	$(PYTHON) -m pytest -q -n $(JOBS) --dist loadfile $(TESTS)

# make test-webkit: a first visit to the workbench in Safari's engine.
.PHONY: test-webkit
test-webkit: web
	$(need_packages) test webkit
	$(PYTHON) -m pytest -q tests/web/webkit.py

# make test-distros [DISTROS=ubuntu-24.04]: the README's commands in a clean tree of each, as root.
DISTROS ?= debian-12 debian-13
DISTRO_TREES ?= /var/tmp/rvbox-distros

.PHONY: test-distros
test-distros:
	$(need_packages) distros
	for distro in $(DISTROS); do mk/distro.sh $$distro $(DISTRO_TREES)/$$distro || exit; done
