# The guests' C library. sdk/libc and what it takes from picolibc and libgcc are joined into one
# object file, which pack.py turns into the tables of apps/asm/libc/archive.h. Without the cross
# compiler the tables are empty, so that the native board still builds.

LIBC_TABLES := build/libc/full.inc build/libc/small.inc
GENERATED += $(LIBC_TABLES)

# Every guest has M, F and D. Only the small library, which must fit in 16 KiB of RAM beside its
# program, has compressed instructions: they loosen the guest's rules of alignment.
full_LIBC_FLAGS := -march=rv32imfd -O2
small_LIBC_FLAGS := -march=rv32imafdc -Os -DIS_FULL=0

LIBC_CC = $(CROSS)gcc -mabi=ilp32d --specs=picolibc.specs
LIBC_CFLAGS := -std=gnu11 -Wall -Wextra -Werror -I. -D_GNU_SOURCE \
	-ffreestanding -fno-math-errno -fno-tree-loop-distribute-patterns -ffp-contract=off \
	-ffunction-sections -fdata-sections -fno-merge-constants -fno-asynchronous-unwind-tables
LIBC_PACK := $(PYTHON) -B sdk/libc/pack.py
LIBC_CAN_BE_BUILT := $(shell $(LIBC_CC) $(full_LIBC_FLAGS) -E -xc /dev/null 2>/dev/null)

# --unique keeps each function in a section of its own.
define libc_rules
build/libc/$1/%.o: sdk/libc/%.c $(wildcard sdk/libc/*.h) mk/libc.mk
	@mkdir -p $$(@D)
	$$(LIBC_CC) $$($1_LIBC_FLAGS) $$(LIBC_CFLAGS) -c $$< -o $$@

build/libc/$1.o: $(patsubst sdk/libc/%.c,build/libc/$1/%.o,$(wildcard sdk/libc/*.c)) \
		sdk/libc/names.txt
	$$(LIBC_CC) $$($1_LIBC_FLAGS) -r -nostdlib -T /dev/null '-Wl,--unique=*,--no-gc-sections,-S' \
		$$$$($$(LIBC_PACK) roots) $$(filter %.o,$$^) -Wl,-\( -lm -lc -lgcc -Wl,-\) -o $$@

build/libc/$1.inc: $(if $(LIBC_CAN_BE_BUILT),build/libc/$1.o) $(wildcard sdk/libc/*.py)
	@mkdir -p $$(@D)
	$$(LIBC_PACK) $1 $$(filter %.o,$$^) > $$@
endef

$(foreach size,full small,$(eval $(call libc_rules,$(size))))
