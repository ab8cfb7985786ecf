# The files of examples/ as C initialisers, for kernel/store/examples.c. The folder is a
# prerequisite so that removing a file is noticed.

EXAMPLES := $(sort $(wildcard examples/*.s))

build/examples.inc: $(EXAMPLES) $(wildcard examples) mk/examples.py
	@mkdir -p $(@D)
	$(PYTHON) mk/examples.py $(EXAMPLES) > $@

GENERATED += build/examples.inc
