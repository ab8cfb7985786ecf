# make install [PREFIX=/usr/local] [DESTDIR=...]    make uninstall    make dist
#
# `make dist` writes an archive and a Debian package into build/.
# share/rvbox has the checkout's layout, and the command finds it from its own path, so an installed
# tree can be moved.

PREFIX ?= /usr/local
PACKAGE := rvbox-$(VERSION)-$(shell uname -m)

prefix = $(DESTDIR)$(PREFIX)
installed_images = $(foreach board,$(BOARDS) native,build/$(board)/rvbox.elf $($(board)_IMAGES))
installed_trees = qemu $(filter-out sdk/libc,$(wildcard sdk/*)) $(wildcard boot/*/openocd.cfg)

all: build/rvbox.1
build/rvbox.1: build/rvbox
	$< --manual > $@

.PHONY: install uninstall dist
install: all web
	install -D build/rvbox "$(prefix)/bin/rvbox"
	install -D -m 644 build/rvbox.1 "$(prefix)/share/man/man1/rvbox.1"
	install -D -m 644 tools/completion.bash "$(prefix)/share/bash-completion/completions/rvbox"
	install -d "$(prefix)/share/rvbox" "$(prefix)/share/doc/rvbox"
	cp -R --parents $(installed_images) $(installed_trees) "$(prefix)/share/rvbox"
	cp build/web/rvbox.html "$(prefix)/share/rvbox"
	cp -R $(wildcard *.md) LICENSE docs examples "$(prefix)/share/doc/rvbox"
	chmod -R a+rX "$(prefix)/share/rvbox" "$(prefix)/share/doc/rvbox"
	ln -sf ../share/rvbox/sdk/rvbox-cc "$(prefix)/bin/rvbox-cc"

uninstall:
	cd "$(prefix)" && rm -rf bin/rvbox bin/rvbox-cc share/rvbox share/doc/rvbox \
		share/man/man1/rvbox.1 share/bash-completion/completions/rvbox

dist: all web
	rm -rf build/dist
	$(MAKE) -o all -o web install DESTDIR=build/dist PREFIX=/$(PACKAGE)
	strip build/dist/$(PACKAGE)/bin/rvbox build/dist/$(PACKAGE)/share/rvbox/build/native/rvbox.elf
	$(CROSS)strip --strip-debug $(BOARDS:%=build/dist/$(PACKAGE)/share/rvbox/build/%/rvbox.elf)
	tar -czf build/$(PACKAGE).tar.gz --owner=0 --group=0 -C build/dist $(PACKAGE)
	tools/package.sh build/dist/$(PACKAGE) $(VERSION) build
