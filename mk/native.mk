# The portable code, less the commands, built for this machine under AddressSanitizer and UBSan.
# Each tests/native/X.c becomes build/native/X, and links only the objects that it needs.

NATIVE_CC ?= cc
NATIVE_CFLAGS := $(COMMON_CFLAGS) -O1 -D_GNU_SOURCE \
	-fsanitize=address,undefined -fno-sanitize-recover=all
NATIVE_OBJECTS := $(patsubst %.c,build/native/obj/%.o,$(filter-out apps/ui/main.c \
	$(wildcard apps/ui/*/*.c),$(PORTABLE_SOURCES)))
NATIVE_PROGRAMS := $(patsubst tests/native/%.c,build/native/%,$(wildcard tests/native/*.c))

build/native/obj/%.o: %.c | generated
	@mkdir -p $(@D)
	$(NATIVE_CC) $(NATIVE_CFLAGS) -c $< -o $@

build/native/librvbox.a: $(NATIVE_OBJECTS)
	rm -f $@
	$(AR) rcsT $@ $^

$(NATIVE_PROGRAMS): build/native/%: build/native/obj/tests/native/%.o build/native/librvbox.a
	$(NATIVE_CC) $(NATIVE_CFLAGS) $^ -lm -o $@

.PHONY: native
native: $(NATIVE_PROGRAMS)
