hifive1_DRIVERS := plic sifive_uart

# The core runs from flash through a 16 KiB cache, so small code is quick code, bar the engines.
hifive1_HOT := apps/vm/interpret% apps/vm/direct.c apps/vm/fpu/execute.c boot/copy.c \
	boot/hifive1/library.c apps/analysis/check/quick.c apps/analysis/debug/observer.c \
	$(addprefix apps/analysis/timing/,follow.c issue.c pipeline.c)
# Loads from the flash are not cached, so a jump table costs a microsecond or two.
hifive1_HOT_CFLAGS := -fno-jump-tables

# Link-time optimisation drops what the board's facts rule out across files, and must not buy that
# with stack. Cold code also ignores requests to inline.
hifive1_COLD_CFLAGS := -flto -fconserve-stack -Dalways_inline=unused
hifive1_LDFLAGS := -flto -flto-partition=one -fipa-pta $(COLD_CFLAGS) -Wl,-u,stdout
