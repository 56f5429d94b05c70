PACKAGES += libunwind-dev zlib1g-dev

CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
OTHER_CPU := $(filter-out $(CPU),x86_64 aarch64)

# The objects of these files or patterns in lib/. A file named NAME_CPU.c is compiled for that CPU only.
lib_objects = $(patsubst %.c,$(B)/obj/%.o,$(filter-out $(OTHER_CPU:%=\%_%.c),$(wildcard $(1:%=lib/%))))

# From the bottom up; a file includes only from its own folder and from those before it. The modes lie above
# lifecycle/, so nothing outside them can name one.
MODE_FOLDERS := $(addprefix modes/,sampling time perf heap resources calls regions)
LAYERS += lib $(addprefix lib/,base common options launcher private process loader signals unwind record dump \
	lifecycle $(MODE_FOLDERS) stub lua)

LIB_FOLDERS := $(filter-out launcher private stub lua,$(patsubst lib/%,%,$(filter lib/%,$(LAYERS))))
LIB_OBJECTS := $(call lib_objects,$(LIB_FOLDERS:%=%/*.c))
PRIVATE_OBJECTS := $(call lib_objects,private/*.c)
LAUNCHER_OBJECTS := $(call lib_objects,launcher/*.c options/*.c base/sys.c base/text.c)
PRIVATE := $(B)/lib/ipp/libipp-private.so

PROGRAMS += $(B)/bin/ipp
PRODUCTS += $(B)/lib/libipp.so $(PRIVATE)

# Whatever CFLAGS say: exceptions must pass through the hooks, the compiler must not turn one hook into a
# call of another, and the library's stack switches do not keep a shadow stack. Vector registers only
# lengthen the walk's chain of dependent steps.
$(B)/obj/lib/%.o: PART_FLAGS := -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-plt -fno-lto \
	-fno-tree-vectorize -fno-tree-slp-vectorize -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free -U_FORTIFY_SOURCE \
	$(if $(filter x86_64,$(CPU)),-fcf-protection=none,-mbranch-protection=none)

# Its C runs while the vector registers hold the host's arguments.
$(B)/obj/lib/modes/calls/arc_hooks_aarch64.o: PART_FLAGS += -mgeneral-regs-only

# `now`: lazy binding would enter the loader from a signal handler. `initfirst`: see lifecycle/start.c.
LIB_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,-z,initfirst,-z,nodelete,-z,separate-code \
	-Wl,-Bsymbolic-functions,--as-needed,-soname,libipp.so,--version-script=lib/libipp.map -static-libgcc -pthread

$(B)/lib/libipp.so: $(LIB_OBJECTS) lib/libipp.map
	@mkdir -p $(@D)
	$(LIB_LINK) -o $@ $(LIB_OBJECTS) -ldl

# Links beside it name the libraries that it was built for. Its DT_RPATH comes before LD_LIBRARY_PATH,
# where a host may keep its own zlib or libunwind.
PRIVATE_NEEDS := libunwind-$(CPU).so.8 libunwind.so.8 liblzma.so.5 libz.so.1

$(PRIVATE): $(PRIVATE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,now,-z,defs,--disable-new-dtags,-rpath,'$$ORIGIN' -o $@ $^ \
		-lunwind-$(CPU) -lz
	@for name in $(PRIVATE_NEEDS); do \
		file=$$($(CC) $(LDFLAGS) -print-file-name=$$name); \
		case $$file in /*) ln -sf "$$(realpath "$${file%/*}")/$$name" $(@D)/ ;; esac; \
	done

$(B)/bin/ipp: $(LAUNCHER_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

# The links become copies, since a compute node may lack what the login node has. BUNDLE=no keeps them links.
.PHONY: install-lib
install: install-lib
install-lib: all
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(B)/lib/libipp.so
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/ipp" $(PRIVATE)
	find $(B)/lib/ipp -maxdepth 1 -type l -exec \
		$(if $(filter no,$(BUNDLE)),cp -Pf,install -m 644) -t "$(DESTDIR)$(PREFIX)/lib/ipp" {} +
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" lib/ipp.h
