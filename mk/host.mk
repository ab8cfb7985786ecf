# The host command, build/rvbox. On Linux, build/rvbox-posix is the same with tools/os/posix.c, as
# other systems build it; the tests run both.

HOST_OS ?= $(if $(filter Linux,$(shell uname -s)),linux,posix)
HOST_SOURCES := $(filter-out tools/os/%,$(wildcard tools/*.c tools/*/*.c)) kernel/frame.c \
	$(addprefix kernel/lib/,bytes.c numbers.c utf8.c) $(addprefix apps/isa/,isa.c compressed.c names.c operands.c) \
	apps/session/option_table.c
HOST_OBJECTS := $(HOST_SOURCES:%.c=build/host/%.o)
HOST_CFLAGS := $(COMMON_CFLAGS) -pthread -DBOARD_NAMES='"$(subst $() ,|,$(sort $(BOARDS) native))"'
# Loading libpng and zlib is a tenth of a small program's run on the native board, so they are
# linked in where the system ships them as archives.
PNG_LIBS := $(if $(wildcard /etc/debian_version),-l:libpng.a -l:libz.a,-lpng)
HOST_LIBS := -lcjson -lserialport $(PNG_LIBS) -lm

build/host/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

# No other file may use GNU's extensions.
build/host/tools/os/linux.o: HOST_CFLAGS += -D_GNU_SOURCE
build/host/tools/options.o: $(BOARDS:%=boot/%/board.mk)

build/rvbox: build/host/tools/os/$(HOST_OS).o
build/rvbox-posix: build/host/tools/os/posix.o
build/rvbox build/rvbox-posix: $(HOST_OBJECTS)
	$(CC) -pthread $(LDFLAGS) $^ $(HOST_LIBS) -o $@

.PHONY: host
host all: build/rvbox
all: build/rvbox-posix
