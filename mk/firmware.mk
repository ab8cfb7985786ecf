# build/<board>/rvbox.elf for each boot/<board>/board.mk, which sets
# <board>_DRIVERS. Each tests/firmware/X.c, a main for the hardware layer alone, becomes
# build/<board>/X.elf.

CROSS ?= riscv64-unknown-elf-

# GCC picks its libraries by the exact -march, and version 2.2 of the ISA has the CSR instructions
# and fence.i without naming them there. Only the libraries with A have compressed code. Of their
# functions, ungetc and its kin use lr and sc, which fault on the FE310; a test looks for those.
FIRMWARE_ARCH := -march=rv32imac -misa-spec=2.2 -mabi=ilp32 --specs=picolibc.specs

# uint32_t is unsigned int, as on the host, so that one printf format suits both.
INT32_IS_INT := -U__INT32_TYPE__ -D__INT32_TYPE__=int \
	-U__UINT32_TYPE__ -D__UINT32_TYPE__='unsigned int' \
	-U__INT32_MAX__ -D__INT32_MAX__=0x7fffffff -U__UINT32_MAX__ -D__UINT32_MAX__=0xffffffffU \
	-U__INT32_C -D'__INT32_C(c)=c' -U__UINT32_C -D'__UINT32_C(c)=c\#\#U'

FIRMWARE_CFLAGS := $(COMMON_CFLAGS) $(FIRMWARE_ARCH) $(INT32_IS_INT) -D_GNU_SOURCE \
	-ffunction-sections -fdata-sections

# Cold functions share their prologues and epilogues, and their strings are not padded. Tuning
# for size would allow misaligned accesses, which trap on the real chips.
COLD_CFLAGS := -msave-restore -malign-data=natural -mtune=size -mstrict-align

FIRMWARE_LDFLAGS := $(FIRMWARE_ARCH) -nostartfiles -T linker.ld -Wl,--gc-sections,--no-warn-rwx-segments

# picolibc has a small build, which works on memory a byte at a time, and a quick one. The firmware
# takes these functions from the quick one, and the rest from the small. boot/copy.c has memcpy.
QUICK_FUNCTIONS := memmove memset memchr memcmp strlen
build/quick-libc.o: mk/firmware.mk
	@mkdir -p $(@D)
	$(CROSS)gcc $(FIRMWARE_ARCH) --picolibc-buildtype=release -nostartfiles -r -T /dev/null \
		$(QUICK_FUNCTIONS:%=-Wl,-u,%) -lc -o $@

# The compiler must not turn memcpy's own loops into calls of memcpy.
build/%/obj/boot/copy.o: FIRMWARE_CFLAGS += -fno-tree-loop-distribute-patterns

include $(BOARDS:%=boot/%/board.mk)

firmware_objects = $(patsubst %,build/$1/obj/%.o,$(basename $2))
hardware_sources = $(wildcard boot/*.[cS] boot/$1/*.[cS] kernel/cpu/*.[cS]) \
	$($1_DRIVERS:%=drivers/%.c)
link_firmware = $(CROSS)gcc -Lboot/$1 $(FIRMWARE_LDFLAGS) $($1_LDFLAGS) $(LDEXTRA) $(filter %.o,$^) -lm -o $@

define board_rules
$1_HARDWARE := $(call firmware_objects,$1,$(call hardware_sources,$1)) \
	build/quick-libc.o linker.ld boot/$1/memory.ld mk/firmware.mk

build/$1/obj/%.o: %.c Makefile boot/$1/board.mk | generated
	@mkdir -p $$(@D)
	$$(CROSS)gcc $$(FIRMWARE_CFLAGS) $$(call optimise,$$<,$1) \
		$$(if $$(call is_hot,$$<,$1),$$($1_HOT_CFLAGS),$$(COLD_CFLAGS) $$($1_COLD_CFLAGS)) \
		-DBOARD_FACTS='"boot/$1/facts.h"' -c $$< -o $$@

build/$1/obj/%.o: %.S
	@mkdir -p $$(@D)
	$$(CROSS)gcc $$(FIRMWARE_CFLAGS) -c $$< -o $$@

build/$1/rvbox.elf: $(call firmware_objects,$1,$(PORTABLE_SOURCES)) $$($1_HARDWARE)
	$$(call link_firmware,$1)

build/$1/%.elf: build/$1/obj/tests/firmware/%.o $$($1_HARDWARE)
	$$(call link_firmware,$1)

all: build/$1/rvbox.elf $($1_IMAGES)
endef

$(foreach board,$(BOARDS),$(eval $(call board_rules,$(board))))
