# boot/native, the firmware as an ordinary program, built twice:
#   build/native/rvbox.elf   for this machine; `--board native` runs it
#   build/wasm/rvbox.wasm    for WebAssembly; boot/native/board.mjs runs it

PORT_SOURCES := $(filter-out apps/ui/main.c,$(PORTABLE_SOURCES)) \
	$(addprefix boot/native/,board.c cpu.c output.c)
PORT_CFLAGS := $(COMMON_CFLAGS) -D_GNU_SOURCE -include boot/native/output.h \
	-ffunction-sections -fdata-sections -Wno-missing-field-initializers

build/native/port/%.o: %.c Makefile | generated
	@mkdir -p $(@D)
	$(CC) $(PORT_CFLAGS) $(call optimise,$<) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

# Loading shared libraries would be a quarter of a small program's run.
PORT_LDFLAGS ?= $(if $(filter Linux,$(shell uname -s)),-static)

build/native/rvbox.elf: $(patsubst %.c,build/native/port/%.o,$(PORT_SOURCES) boot/native/posix.c)
	$(CC) $(PORT_LDFLAGS) $(LDFLAGS) $^ -lm -o $@

all: build/native/rvbox.elf

WASM_CC ?= clang
WASM_TARGET := --target=wasm32-wasi -mbulk-memory -msign-ext
# A browser may commit all of a module's memory at once, so this build asks for half as much.
WASM_CFLAGS := $(PORT_CFLAGS) $(WASM_TARGET) -g0 -ftls-model=local-exec -DBOARD_RAM_KIB=262144 \
	-Wno-missing-field-initializers

build/wasm/obj/%.o: %.c Makefile | generated
	@mkdir -p $(@D)
	$(WASM_CC) $(WASM_CFLAGS) $(call optimise,$<) -c $< -o $@

# The stack comes first, so that an overflow traps instead of overwriting variables. The linker
# would collect the table of commands, which nothing names, as garbage.
build/wasm/linked.wasm: $(patsubst %.c,build/wasm/obj/%.o,$(PORT_SOURCES) boot/native/wasm.c)
	$(WASM_CC) $(WASM_TARGET) -nostartfiles -Wl,--no-entry,--stack-first,-z,stack-size=1048576 \
		-Wl,--strip-debug,--no-gc-sections $^ -o $@

# Asyncify lets the firmware wait: it rewrites each function that can reach the `wait` import so that
# it can be left and later resumed. The interpreter's loop reaches no import, and is left as it is.
build/wasm/rvbox.wasm: build/wasm/linked.wasm
	wasm-opt $< --enable-bulk-memory --enable-sign-ext --asyncify \
		--pass-arg=asyncify-imports@board.wait -O1 -o $@

wasm_IMAGES := build/wasm/rvbox.wasm

.PHONY: emulator-native emulator-wasm
emulator-native emulator-wasm:

# Without the cross compiler the guests' C library is built empty. Once that is there, build it again.
.PHONY: libc-was-empty
libc-was-empty:
$(LIBC_TABLES): $(if $(LIBC_CAN_BE_BUILT),$(if $(wildcard build/libc/full.o),,libc-was-empty))
