# `make lint`. Each file leaves a stamp, so a second run checks only what has changed.
# The files of t/released never change, so they are left out.
lint_find = $(filter-out t/released/%,$(shell find $(1) -type f \( $(2) \) | sort))
LINT_SOURCE := $(call lint_find,lib analyse navigator,-name '*.c')
LINT_TESTS := $(call lint_find,t,-name '*.c' -o -name '*.cc')
LINT_HEADERS := $(call lint_find,lib analyse navigator t,-name '*.h')
LINT_SHELL := .ci/run $(call lint_find,share t,-name '*.sh' -o -name '*.t' -o -name '*.bench')
LINT_SCRIPTS := $(call lint_find,share,-name '*.js')
CHECK_PACKAGES += eslint node-typescript

# With LINT_BUILT=1, the objects are known to come from a build with WERROR=1. Only the files that it left out, such as
# another CPU's, then need compiling for warnings.
LINT_UNBUILT := $(filter-out $(if $(LINT_BUILT),$(patsubst $(B)/obj/%.o,%.c,$(wildcard $(LINT_SOURCE:%.c=$(B)/obj/%.o)))),\
	$(LINT_SOURCE))

# clang-tidy's path analyser leaves a function when it has explored this many nodes. This is its own default.
LINT_NODES = 225000
LINT_DEPTH := $(B)/lint/nodes-$(LINT_NODES)

.PHONY: lint lint-layers lint-js lint-format lint-shell lint-checks lint-man format
lint: lint-layers lint-js lint-format lint-shell lint-checks lint-man $(LINT_UNBUILT:%=$(B)/lint/%.types) \
	$(LINT_SOURCE:%=$(B)/lint/%.tidy) $(LINT_TESTS:%=$(B)/lint/%.tidy)

lint-layers:
	@t/lint/layers.sh '$(PARTS)' $(LAYERS)

lint-format:
	@clang-format --dry-run -Werror $(LINT_SOURCE) $(LINT_TESTS) $(LINT_HEADERS)

lint-shell:
	@shellcheck -x -P SCRIPTDIR $(LINT_SHELL)

# To shellcheck, the body of a check is a mere string, so it also reads copies of the tests with those unquoted.
# Left out there is what the bodies do on purpose, such as splitting words and naming a file like a command.
lint-checks:
	@rm -rf $(B)/lint/checks && mkdir -p $(B)/lint/checks/t
	@for file in $(filter %.t,$(LINT_SHELL)); do t/lint/bodies.pl $$file >$(B)/lint/checks/$$file || exit; done
	@cd $(B)/lint/checks && shellcheck -S warning -e SC1007,SC1111,SC2034,SC2046,SC2064,SC2154,SC2238,SC2258 t/*.t

# NODE_PATH lets a Node.js that is not Debian's find Debian's modules.
lint-js:
	@NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint -f unix --no-eslintrc -c t/lint/eslint.json $(LINT_SCRIPTS)
	@NODE_PATH=/usr/share/nodejs tsc --noEmit --allowJs --checkJs --strict --target es2018 --lib es2018,dom $(LINT_SCRIPTS)

lint-man:
	mandoc -Tlint -Wwarning man/*.[1-9]

format:
	@clang-format -i $(LINT_SOURCE) $(LINT_TESTS) $(LINT_HEADERS)

# t/unit.mk sets LINT_TARGET for the files of each CPU, which need that CPU's compiler and headers.
CHECK_PACKAGES += $(if $(filter aarch64,$(shell uname -m)),gcc-x86-64-linux-gnu libc6-dev-amd64-cross,\
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

$(B)/lint/%.c.types: %.c | $(GENERATED)
	@mkdir -p $(@D)
	@$(LINT_TARGET:%=%-)gcc $(BASE_FLAGS) $(WARNINGS) -Werror -O2 -MMD -MP -MF $@.d -MT '$@ $(@:.types=.tidy)' -S -o $@ $<

# A change of LINT_NODES outdates the stamps of clang-tidy.
$(LINT_DEPTH):
	@mkdir -p $(@D) && rm -f $(@D)/nodes-* && touch $@

# The path analyser allocates so much that tcmalloc, where it is installed, saves a seventh of its time.
LINT_ALLOCATOR := $(filter /%,$(shell $(CC) -print-file-name=libtcmalloc_minimal.so.4 2>/dev/null))
tidy = @mkdir -p $(@D); LD_PRELOAD=$(LINT_ALLOCATOR) clang-tidy --quiet $< -- $(1) -Xclang -analyzer-config -Xclang max-nodes=$(LINT_NODES) \
	>$@ 2>&1 || { cat $@; exit 1; }

# The stamps of the source learn their headers from the compiler. Those of the tests depend on all.
$(LINT_TESTS:%=$(B)/lint/%.tidy): $(LINT_HEADERS)

$(B)/lint/t/subjects/%: BASE_FLAGS += $(addprefix -isystem,$(shell mpicc.openmpi --showme:incdirs))
$(B)/lint/t/subjects/lua-host.c.tidy: BASE_FLAGS += $(call lua_flags,$(lastword $(LUA_VERSIONS)))

$(B)/lint/%.c.tidy: %.c .clang-tidy $(LINT_DEPTH) | $(GENERATED)
	$(call tidy,$(LINT_TARGET:%=--target=%) $(BASE_FLAGS) -Ilib)

$(B)/lint/%.cc.tidy: %.cc .clang-tidy $(LINT_DEPTH)
	$(call tidy,-std=gnu++17 -fsized-deallocation -I. -Ilib $$(/usr/bin/python3-config --includes))
