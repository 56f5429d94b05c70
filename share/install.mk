# Installing and packing. Each part adds what only it installs as a prerequisite of `install`.
.PHONY: install uninstall dist bindist
ROOT = $(DESTDIR)$(PREFIX)
NAME := ipp-$(VERSION)
PACK := tar --owner=0 --group=0 --numeric-owner --sort=name -czf

# The folder exists only in the binary tarball. DT_RPATH, unlike DT_RUNPATH, also holds for the libraries' own needs.
$(B)/bin/ipp-analyse $(B)/bin/ipp-navigator: private override LDFLAGS += \
	-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/ipp/tools'

$(B)/ipp.pc: share/ipp.pc.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@
PRODUCTS += $(B)/ipp.pc

install: all
	install -D -t "$(ROOT)/bin" $(PROGRAMS)
	install -D -m 644 -t "$(ROOT)/lib/pkgconfig" $(B)/ipp.pc
	install -D -m 644 -t "$(ROOT)/share/doc/ipp" README COPYING share/droplet.lmp share/tracks.py
	for program in $(notdir $(PROGRAMS)); do \
		install -D -m 644 share/completion.sh "$(ROOT)/share/bash-completion/completions/$$program" || exit; \
	done
	for page in man/*.[1-9]; do \
		install -D -m 644 -t "$(ROOT)/share/man/man$${page##*.}" "$$page" || exit; \
	done

# For a make with another PREFIX, which would look for Lua elsewhere.
SAME_PARTS = -s --no-print-directory LUA_INCLUDES="$(LUA_INCLUDES)"

uninstall: all
	+stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT && \
		$(MAKE) $(SAME_PARTS) install-igprof-names DESTDIR="$$stage" PREFIX= && \
		share/uninstall.sh "$$stage" "$(ROOT)"

dist:
	@mkdir -p $(B)
	$(PACK) $(B)/$(NAME).tar.gz --transform 'flags=r;s|^|$(NAME)/|' --exclude __pycache__ --exclude '*~' \
		Makefile README COPYING .ci .clang-format .clang-tidy .gitignore analyse lib man navigator share t
	@echo "Made $(B)/$(NAME).tar.gz"

bindist: all
	rm -rf $(B)/bindist
	+$(MAKE) $(SAME_PARTS) install DESTDIR="$(abspath $(B))/bindist" PREFIX=/$(NAME) BUNDLE=yes
	share/bundle.sh $(B)/bindist/$(NAME)
	$(PACK) $(B)/$(NAME)-$(CPU).tar.gz -C $(B)/bindist $(NAME)
	@echo "Made $(B)/$(NAME)-$(CPU).tar.gz"
