# The engines. tests/native/engines.c is also built with each board's objects, as a semihosted
# program for QEMU's virt machine: build/<board>/engines.elf.

ENGINES_LAYOUT := __flash=0x80000000 __flash_size=0x200000 __ram=0x80200000 __ram_size=0x2000000 \
	__stack_size=0x10000
ENGINES_SOURCES := $(filter apps/isa/% apps/program/% apps/vm/% apps/machines/% apps/asm/dialects/wisc/layout.c apps/session/process/port.c \
	kernel/lib/%,$(PORTABLE_SOURCES)) tests/native/engines.c \
	tests/native/engines/sample.c
ENGINES_IMAGES := $(BOARDS:%=build/%/engines.elf)

$(ENGINES_IMAGES): build/%/engines.elf: $(addprefix build/%/obj/,$(ENGINES_SOURCES:.c=.o))
	$(CROSS)gcc $(FIRMWARE_ARCH) --picolibc-buildtype=release --crt0=semihost --oslib=semihost \
		$(ENGINES_LAYOUT:%=-Wl,--defsym=%) -Wl,--gc-sections $^ -lm -o $@

build/native/engines: build/native/obj/tests/native/engines/sample.o

test-images: $(ENGINES_IMAGES)

# QEMU takes a few compares and branches in less time than one jump through a table.
$(BOARDS:%=build/%/obj/apps/vm/step.o): FIRMWARE_CFLAGS += -fno-jump-tables

# Each of the interpreter's handlers must keep its own jump to the next, for the CPU to predict. GCC
# would merge their ends. Other compilers lack these options.
build/native/port/apps/vm/interpret.o: PORT_CFLAGS += \
	$(if $(findstring clang,$(shell $(CC) --version)),,-fno-crossjumping -fno-gcse)
