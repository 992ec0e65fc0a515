# Installing the server under PREFIX, with its man page, completion and manual. DESTDIR stages it.

INSTALLED := $(DESTDIR)$(PREFIX)

build/sinew.1: build/sinew
	$< manual > $@

build/sinew.bash: build/sinew
	$< completion > $@

INSTALLABLES := build/sinew build/sinew.1 build/sinew.bash

.PHONY: install uninstall
install: $(INSTALLABLES)
	install -D -m 755 build/sinew '$(INSTALLED)/bin/sinew'
	install -D -m 644 build/sinew.1 '$(INSTALLED)/share/man/man1/sinew.1'
	install -D -m 644 build/sinew.bash '$(INSTALLED)/share/bash-completion/completions/sinew'
	install -D -m 644 -t '$(INSTALLED)/share/doc/sinew' README.md packaging/debian/copyright
	install -D -m 644 -t '$(INSTALLED)/share/doc/sinew/docs' docs/*
	install -D -m 644 -t '$(INSTALLED)/share/doc/sinew/packaging' packaging/nginx.conf packaging/compose.yaml

uninstall:
	rm -f '$(INSTALLED)/bin/sinew' '$(INSTALLED)/share/man/man1/sinew.1'
	rm -f '$(INSTALLED)/share/bash-completion/completions/sinew'
	rm -rf '$(INSTALLED)/share/doc/sinew'
