# make            the host command and every firmware image; installs nothing
# make run        the prompt under the emulator (BOARD=..., FILE=x.s runs a file)
# make test       the test suite        make lint   the linters        make bench   the figures
# make web        the workbench         make test-distros   the suite in clean Debian trees

BOARDS := $(patsubst boot/%/board.mk,%,$(wildcard boot/*/board.mk))
BOARD ?= virt
VERSION := 0.1.0
PYTHON ?= /usr/bin/python3
JOBS := $(shell nproc 2>/dev/null || echo 2)

# V=1 shows each command.
MAKEFLAGS += --no-print-directory $(if $(V),,--silent)

# Warnings are errors with the compiler that CI uses. A newer one's must not stop an installation.
WERROR := $(if $(filter 12,$(shell cc -dumpversion 2>/dev/null)),-Werror)

COMMON_CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra $(WERROR) -I. -MMD -MP -DVERSION='"$(VERSION)"' \
	-include kernel/facts.h

# Everything above the hardware: built for each board, and for this machine under the sanitizers.
PORTABLE_SOURCES := $(sort $(shell find apps kernel -name '*.c' -not -path 'kernel/cpu/*'))

# $(call optimise,SOURCE,BOARD) gives -O2 or -Os. Code that runs once a command is built for size,
# which also compiles quicker. A board that is short of room names its <board>_HOT sources instead.
COLD_SOURCES := apps/load/% apps/asm/libc/% kernel/store/% \
	$(filter-out apps/ui/prompt/% apps/ui/keys.c,$(filter apps/ui/%,$(PORTABLE_SOURCES)))
is_hot = $(if $($2_HOT),$(filter $($2_HOT),$1),$(filter-out $(COLD_SOURCES),$1))
optimise = $(if $(call is_hot,$1,$2),-O2,-Os)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean
all:

include $(sort $(wildcard mk/*.mk))

# A mk/ file adds to GENERATED what the portable sources include from build/.
.PHONY: generated
generated: $(GENERATED)

clean:
	rm -rf build

-include $(shell find build -name '*.d' 2>/dev/null)
