# make lint: the formatter and linters on all code, and the type checks on all but the tests.

C_FILES = $(shell find apps bench boot drivers kernel sdk tests tools -name '*.[ch]' 2>/dev/null)
PYTHON_SOURCES = $(shell find . -name '*.py' -not -path './tests/*' -not -path './build/*' \
	-not -path '*/node_modules/*')

# Code that only the boards run is checked as theirs, and the rest as this machine's.
TIDY_FIRMWARE = $(filter boot/% drivers/% kernel/cpu/% sdk/% tests/firmware/% \
	apps/ui/main.c apps/vm/translate/%,$(filter %.c,$(C_FILES)))
TIDY_NATIVE = $(filter-out $(TIDY_FIRMWARE),$(filter %.c,$(C_FILES)))
TIDY_FLAGS = -std=gnu11 -I. -D_GNU_SOURCE -DBOARD_RAM_KIB=520 -DVERSION='"$(VERSION)"' \
	-DBOARD_NAMES='"$(BOARDS)"'
PICOLIBC_INCLUDE = $(dir $(filter %/picolibc.h, \
	$(shell $(CROSS)gcc $(FIRMWARE_ARCH) -M -include picolibc.h -xc /dev/null)))

.PHONY: lint
lint: build/examples.inc
	$(need_packages) run lint
	clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m flake8
	$(PYTHON) -m mypy --strict $(PYTHON_SOURCES)
	printf '%s\n' $(TIDY_NATIVE) | xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- $(TIDY_FLAGS) \
		-fno-caret-diagnostics
	printf '%s\n' $(TIDY_FIRMWARE) | xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- $(TIDY_FLAGS) \
		-fno-caret-diagnostics --target=riscv32 -march=rv32imac -isystem $(PICOLIBC_INCLUDE)
