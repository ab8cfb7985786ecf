# library.c embeds the small C library's source, which the compiler's own dependency lists miss.
$(foreach target,native $(BOARDS),build/$(target)/obj/apps/asm/libc/library.o): \
	$(wildcard apps/asm/libc/*.s)
