PACKAGES += libunwind-dev zlib1g-dev

CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
OTHER_CPU := $(filter-out $(CPU),x86_64 aarch64)

# The objects of these files or patterns in lib/. A file named NAME_CPU.c is compiled for that CPU only.
lib_objects = $(patsubst %.c,$(B)/obj/%.o,$(filter-out $(OTHER_CPU:%=\%_%.c),$(wildcard $(1:%=lib/%))))

# From the bottom up; a file includes only from its own folder and from those before it. The modes lie above
# lifecycle/, so nothing outside them can name one.
MODE_FOLDERS := $(addprefix modes/,sampling time perf heap traffic resources calls regions mpi io openmp pulse)
LAYERS += lib $(addprefix lib/,base common options launcher private process loader signals unwind python record dump \
	lifecycle $(MODE_FOLDERS) exported stub lua)

LIB_FOLDERS := $(filter-out launcher private exported stub lua,$(patsubst lib/%,%,$(filter lib/%,$(LAYERS))))
LIB_OBJECTS := $(call lib_objects,$(LIB_FOLDERS:%=%/*.c))
PRIVATE_OBJECTS := $(call lib_objects,private/*.c)
LAUNCHER_OBJECTS := $(call lib_objects,launcher/*.c options/*.c base/sys.c base/text.c)
PRIVATE := $(B)/lib/ipp/libipp-private.so

PROGRAMS += $(B)/bin/ipp

# The groups of hooks; see loader/exports.h.
GROUP_OF_HOOK := s/.*\bHOOK[A-Z_]*(\([a-z_]*\), .*/\1/p
HOOK_GROUPS := $(sort $(shell sed -n '$(GROUP_OF_HOOK)' $(LIB_OBJECTS:$(B)/obj/%.o=%.c)))
GROUP_LIBRARIES := $(patsubst %,$(B)/lib/ipp/libipp-%.so,$(filter-out core,$(HOOK_GROUPS)))
CORE := $(B)/lib/ipp/libipp-core.so
LIBRARIES := $(B)/lib/libipp.so $(CORE) $(GROUP_LIBRARIES) $(PRIVATE)
PRODUCTS += $(LIBRARIES)

# For a machine that only records.
.PHONY: recorder
recorder: $(B)/bin/ipp $(LIBRARIES)

# Whatever CFLAGS say: exceptions must pass through the hooks, the compiler must not turn one hook into a
# call of another, and the library's stack switches do not keep a shadow stack. Vector registers only
# lengthen the walk's chain of dependent steps. Without optimisation, a hook would overflow a small stack.
$(B)/obj/lib/%.o: PART_FLAGS := -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-plt -fno-lto \
	-fno-tree-vectorize -fno-tree-slp-vectorize -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free -U_FORTIFY_SOURCE \
	$(if $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS)))),,-Og) \
	$(if $(filter x86_64,$(CPU)),-fcf-protection=none,-mbranch-protection=none)

# Its C runs while the vector registers hold the host's arguments.
$(B)/obj/lib/modes/calls/arc_hooks_aarch64.o: PART_FLAGS += -mgeneral-regs-only

# The exported names of one group, or of `all`, are those for which the objects have a symbol hook.GROUP.NAME.
NM := $(shell $(CC) -print-prog-name=nm 2>/dev/null)
hook_names = $$($(NM) $(LIB_OBJECTS) | sed -n 's/.* hook\.$(subst all,[a-z_]*,$(1))\.//p' | sort -u | paste -sd,)
ALL_EXPORTS := $(B)/obj/lib/exported/all.o
CORE_EXPORTS := $(B)/obj/lib/exported/core.o

$(patsubst %,$(B)/obj/lib/exported/%.o,all $(HOOK_GROUPS)): $(B)/obj/lib/exported/%.o: lib/exported/table.c $(LIB_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(PART_FLAGS) -DNAMES="\"$(call hook_names,$*)\"" -c -o $@ $<

# `now`: lazy binding would enter the loader from a signal handler. `initfirst`: see lifecycle/start.c.
LIB_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,-z,initfirst,-z,nodelete,-z,separate-code \
	-Wl,-Bsymbolic-functions,--as-needed,-soname,$(@F),--version-script=lib/libipp.map -static-libgcc -pthread

$(B)/lib/libipp.so: $(ALL_EXPORTS)
$(CORE): $(CORE_EXPORTS)
$(B)/lib/libipp.so $(CORE): $(LIB_OBJECTS) lib/libipp.map
	@mkdir -p $(@D)
	$(LIB_LINK) -o $@ $(filter %.o,$^) -ldl

# Each names the core as a need, so that it also loads if a script has taken the core out of LD_PRELOAD.
$(GROUP_LIBRARIES): $(B)/lib/ipp/libipp-%.so: $(B)/obj/lib/exported/%.o $(CORE)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -nostdlib -Wl,-z,now,-z,defs,-z,separate-code,-soname,$(@F),-rpath,'$$ORIGIN' -o $@ $^

# Links beside it name the libraries that it was built for. Its DT_RPATH comes before LD_LIBRARY_PATH,
# where a host may keep its own zlib or libunwind.
PRIVATE_NEEDS := libunwind-$(CPU).so.8 libunwind.so.8 liblzma.so.5 libz.so.1

$(PRIVATE): $(PRIVATE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,--disable-new-dtags,-rpath,'$$ORIGIN' -o $@ $^ \
		-lunwind-$(CPU) -lz
	@for file in $(foreach name,$(PRIVATE_NEEDS),$(call library_path,$(name))); do \
		ln -sf "$$(realpath "$${file%/*}")/$${file##*/}" $(@D)/ || exit; \
	done

$(B)/bin/ipp: $(LAUNCHER_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

# The links become copies, since a compute node may lack what the login node has. BUNDLE=no keeps them links.
.PHONY: install-lib
install: install-lib
install-lib: all
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(B)/lib/libipp.so
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/ipp" $(CORE) $(GROUP_LIBRARIES) $(PRIVATE)
	find $(B)/lib/ipp -maxdepth 1 -type l -exec \
		$(if $(filter no,$(BUNDLE)),cp -Pf,install -m 644) -t "$(DESTDIR)$(PREFIX)/lib/ipp" {} +
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" lib/ipp.h
