# make lint: the formatter and linters on all code, and the type checks on all but the tests.
# make tidy TIDY="a.c b.c": clang-tidy alone, on those files.

C_FILES = $(shell find apps bench boot drivers kernel sdk tests tools -name '*.[ch]' \
	-not -path '*/node_modules/*')
PYTHON_SOURCES = $(shell find . -name '*.py' -not -path './tests/*' -not -path './build/*' \
	-not -path '*/node_modules/*')
TIDY ?= $(filter %.c,$(C_FILES))

# Each file is checked with the headers of the system that it is built for.
TIDY_WASM = $(filter boot/native/wasm.c,$(TIDY))
TIDY_GUEST = $(filter sdk/% tests/libc/%,$(TIDY))
TIDY_FIRMWARE = $(filter-out boot/native/%,$(filter boot/% drivers/% kernel/cpu/% tests/firmware/% \
	apps/ui/main.c apps/vm/translate/%,$(TIDY)))
TIDY_NATIVE = $(filter-out $(TIDY_WASM) $(TIDY_GUEST) $(TIDY_FIRMWARE),$(TIDY))

PICOLIBC_INCLUDE = $(dir $(filter %/picolibc.h, \
	$(shell $(CROSS)gcc $(FIRMWARE_ARCH) -M -include picolibc.h -xc /dev/null)))
TIDY_RISCV = --target=riscv32 -isystem $(PICOLIBC_INCLUDE)

# $(call tidy,FILES,FLAGS)
tidy = printf '%s\n' $1 | xargs -r -P$(JOBS) -I{} clang-tidy --quiet {} -- -std=gnu11 -I. \
	-D_GNU_SOURCE -fno-caret-diagnostics -DVERSION='"$(VERSION)"' -DBOARD_NAMES='"$(BOARDS)"' $2

.PHONY: lint tidy tidy-native tidy-firmware tidy-guest tidy-wasm
lint:
	$(need_packages) run lint wasm
	clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) mk/layers.py $(filter-out tests/%,$(C_FILES))
	$(PYTHON) -m flake8
	for folder in $(sort $(dir $(PYTHON_SOURCES))); do \
		$(PYTHON) -m mypy --strict $$folder*.py || exit; done
	$(MAKE) tidy lint-web

tidy: tidy-native tidy-firmware tidy-guest tidy-wasm

tidy-native: generated
	$(call tidy,$(TIDY_NATIVE),-include kernel/facts.h)

tidy-firmware: generated
	$(call tidy,$(TIDY_FIRMWARE),$(TIDY_RISCV) -march=rv32imac -include kernel/facts.h \
		-DBOARD_FACTS='"boot/pico2/facts.h"')

tidy-guest:
	$(call tidy,$(TIDY_GUEST),$(TIDY_RISCV) -march=rv32imafd -mabi=ilp32d -ffreestanding)

tidy-wasm:
	$(call tidy,$(TIDY_WASM),$(WASM_TARGET) -include kernel/facts.h)
