# The host command, build/rvbox.

HOST_SOURCES := $(wildcard tools/*.c tools/*/*.c) kernel/frame.c kernel/lib/bytes.c apps/isa/names.c
HOST_OBJECTS := $(HOST_SOURCES:%.c=build/host/%.o)
HOST_CFLAGS := $(COMMON_CFLAGS) -D_GNU_SOURCE -pthread -DBOARD_NAMES='"$(sort $(BOARDS))"'
HOST_LIBS := -lcjson -lserialport -lpng -lm

build/host/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

build/host/tools/options.o: $(BOARDS:%=boot/%/board.mk)

build/rvbox: $(HOST_OBJECTS)
	$(CC) -pthread $(LDFLAGS) $^ $(HOST_LIBS) -o $@

.PHONY: host
host all: build/rvbox
