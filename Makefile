# The targets are listed in README. Each part adds its products, tests and packages in its own build.mk.
VERSION := 0.2.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
B := build
JOBS := $(shell nproc)

# Shells other than bash leave the tilde in `make PREFIX=~/place`, so it is expanded here.
from_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(subst ^~,$(HOME),^$(1)),$(1))
override PREFIX := $(call from_home,$(PREFIX))
override DESTDIR := $(call from_home,$(DESTDIR))

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
# gcc 8 and 9 give these two warnings even for complete initialisers and for explicit casts.
WARNINGS += $(if $(filter 8% 9%,$(shell $(CC) -dumpversion 2>/dev/null)),-Wno-missing-field-initializers -Wno-sign-conversion)
# WERROR=1 is for CI. Users build without it, since a newer compiler may know new warnings.
WARNINGS += $(if $(WERROR),-Werror)
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DIPP_VERSION='"$(VERSION)"' -I. -I$(B)/gen

PROGRAMS :=		# installed in bin/
PRODUCTS :=		# everything else that `make` builds
GENERATED :=		# headers under $(B)/gen, which the linters need too
TEST_PRODUCTS :=	# built for `make check` only
FULL_PRODUCTS :=	# built for `make check-full` only
LAYERS :=		# the folders with C files, from the bottom up; see t/lint/layers.sh
PACKAGES := gcc g++ libc6-dev
CHECK_PACKAGES := perl clang-tidy clang-format shellcheck mandoc
FULL_PACKAGES :=

.PHONY: all clean setup
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

# PART_FLAGS holds what one part's objects need beyond the flags of all.
# An object depends on this file for VERSION, since the parts of the library refuse one another if that differs.
$(B)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(PART_FLAGS) -MMD -MP -c -o $@ $<

# $(call find_files,FOLDERS,PATTERN) lists the matching files at any depth.
find_files = $(sort $(shell find $(1) -type f -name '$(2)'))

# $(call library_path,FILE) is where the linker finds the library FILE, or empty. -print-file-name ignores -L.
library_path = $(firstword $(wildcard $(patsubst -L%,%/$(1),$(filter -L%,$(LDFLAGS)))) \
	$(filter /%,$(shell $(CC) $(LDFLAGS) -print-file-name=$(1))))

PARTS := lib analyse navigator
include $(PARTS:%=%/build.mk) $(filter-out $(PARTS:%=%/build.mk),$(call find_files,$(PARTS),build.mk))
include t/build.mk t/unit.mk t/sanitized.mk t/lint.mk share/install.mk
-include $(shell find $(B) -name '*.d' -type f -not -path '$(B)/scratch/*' -not -path '$(B)/foreign/*' 2>/dev/null)

all: $(PROGRAMS) $(PRODUCTS)

# share/needs.sh looks for a part's libraries before any of its files is compiled, and names the missing packages.
$(B)/needs/%: share/needs.sh
	@mkdir -p $(@D)
	@share/needs.sh $* $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) && touch $@

$(foreach part,$(PARTS),$(eval $(patsubst %.c,$(B)/obj/%.o,$(call find_files,$(part),*.c)): | $(B)/needs/$(part)))

clean:
	rm -rf $(B)

# Installs what the other goals of this command need: the build's packages, and more only for tests.
setup:
	@share/setup.sh $(PACKAGES) \
		$(if $(filter check check-full test-products lint bench soak,$(MAKECMDGOALS)),$(CHECK_PACKAGES)) \
		$(if $(filter check-full bench,$(MAKECMDGOALS)),$(FULL_PACKAGES))

# The goals below build in a make of their own, which starts after `setup` and so sees its packages.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

# The other goals see those packages because make restarts itself after it has remade an included file.
ifeq ($(AFTER_SETUP)$(MAKE_RESTARTS)$(if $(filter all install% bindist test-products lint,$(MAKECMDGOALS)),+),setup+)
include $(B)/after-setup.mk
$(B)/after-setup.mk: setup
	@mkdir -p $(@D) && touch $@
endif

BUILD = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: demo check check-full bench soak test-products
test-products: all $(TEST_PRODUCTS)

demo: $(AFTER_SETUP)
	+@$(BUILD) -s all
	@share/demo.sh $(B)

TESTS = t/[0-9]*.t
check: $(AFTER_SETUP)
	+@$(BUILD) -s test-products
	@t/run $(TESTS)

check-full: $(AFTER_SETUP)
	+@$(BUILD) -s test-products $(FULL_PRODUCTS)
	@t/run --full $(TESTS)

SOAK_SECONDS = 600
soak: $(AFTER_SETUP)
	+@$(BUILD) -s test-products
	t/soak.sh $(SOAK_SECONDS)

# Each t/bench/NAME.bench prints its own table; BENCH=NAME runs one of them.
BENCH = *
bench: $(AFTER_SETUP)
	+@$(BUILD) -s test-products
	@for script in t/bench/$(BENCH).bench; do "$$script" || exit; done
