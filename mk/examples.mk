# The files of examples/ as C initialisers, for kernel/store/examples.c. The folder is a
# prerequisite so that removing a file is noticed.

EXAMPLES := $(sort $(wildcard examples/*.s))

build/examples.inc: $(EXAMPLES) $(wildcard examples)
	@mkdir -p $(@D)
	@for file in $(EXAMPLES); do \
		echo "{\"$${file#examples/}\", $$(wc -c < $$file), (const unsigned char[]){"; \
		od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; \
		echo "}},"; \
	done > $@

GENERATED += build/examples.inc
