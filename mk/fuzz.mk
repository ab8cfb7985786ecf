# make fuzz [FUZZERS="asm shell"] [FUZZ_SECONDS=600]: libFuzzer on each tests/fuzz/X.c, under
# AddressSanitizer and UBSan. Its corpus and findings stay in build/fuzz/X.work/.

FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600

# The middle board's sizes: every feature is there, and limits are within a fuzzer's reach.
FUZZ_CFLAGS := $(COMMON_CFLAGS) -O1 -D_GNU_SOURCE -DBOARD_RAM_KIB=520 -DBOARD_NAMES='"$(BOARDS)"' \
	-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
	-Wno-error -Wno-missing-field-initializers
FUZZ_ARCHIVES := build/fuzz/libhost.a build/fuzz/librvbox.a
fuzz_objects = $(patsubst %.c,build/fuzz/obj/%.o,$1)
FUZZ_FIRMWARE := $(call fuzz_objects,$(filter-out apps/ui/main.c,$(PORTABLE_SOURCES)))

build/fuzz/obj/%.o: %.c | generated
	@mkdir -p $(@D)
	clang $(FUZZ_CFLAGS) -c $< -o $@

FUZZ_BOARD := build/fuzz/obj/tests/fuzz/board/board.o

build/fuzz/librvbox.a: $(FUZZ_FIRMWARE) $(FUZZ_BOARD)
build/fuzz/librvbox.a build/fuzz/libhost.a:
	rm -f $@
	$(AR) rcsT $@ $^

# Commands register themselves and nothing refers to them, so these two take every object.
build/fuzz/shell build/fuzz/board_link: $(FUZZ_FIRMWARE) $(FUZZ_BOARD)

build/fuzz/libhost.a: $(call fuzz_objects,$(filter-out tools/main.c tools/os/linux.c, \
	$(wildcard tools/*.c tools/*/*.c)))

$(FUZZERS:%=build/fuzz/%): build/fuzz/%: build/fuzz/obj/tests/fuzz/%.o $(FUZZ_ARCHIVES)
	clang $(FUZZ_CFLAGS) -fsanitize=fuzzer $(filter %.o,$^) $(FUZZ_ARCHIVES) \
		-lm -lcjson -lserialport -lpng -o $@

asm_SEEDS := examples tests/cases

.PHONY: fuzz
fuzz:
	$(need_packages) run fuzz
	$(MAKE) -j$(JOBS) $(FUZZERS:%=build/fuzz/%)
	$(MAKE) -j$(JOBS) $(FUZZERS:%=fuzz-%)
	$(MAKE) fuzz-guests

fuzz-%: build/fuzz/%
	mkdir -p $<.work/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -max_len=4096 -artifact_prefix=$<.work/ \
		$<.work/corpus $(wildcard tests/fuzz/seeds/$*) $($*_SEEDS) >$<.work/log 2>&1 || \
		{ tail -n 40 $<.work/log; exit 1; }
	echo "$*: $$(tail -n 1 $<.work/log)"

# Random words as guests, on the real image.
.PHONY: fuzz-guests
fuzz-guests:
	RANDOM_GUESTS=10000 $(MAKE) test TESTS=tests/vm/test_random_guests.py
