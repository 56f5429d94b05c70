PACKAGES += binutils-dev libiberty-dev libsqlite3-dev libpcre2-dev zlib1g-dev libzstd-dev libbz2-dev
CHECK_PACKAGES += bzip2 gfortran

ANALYSE_SOURCES := $(filter-out analyse/main.c,$(wildcard analyse/*.c analyse/*/*.c))
ANALYSE_OBJECTS := $(ANALYSE_SOURCES:%.c=$(B)/obj/%.o)

# $(call if_library,FILE,FLAGS) gives FLAGS if the compiler can find the library FILE.
if_library = $(if $(filter /%,$(shell $(CC) $(LDFLAGS) -print-file-name=$(1))),$(2))

# libbfd has no stable ABI, so it is linked statically; its later releases need libsframe and zstd.
ANALYSE_BZIP2 := $(call if_library,libbz2.so,-lbz2)
ANALYSE_FLAGS := $(if $(ANALYSE_BZIP2),-DHAVE_BZIP2)
ANALYSE_LIBS := -l:libbfd.a $(call if_library,libsframe.a,-l:libsframe.a) -l:libiberty.a \
	$(call if_library,libzstd.so,-lzstd) $(ANALYSE_BZIP2) -lsqlite3 -lpcre2-8 -lz -ldl -lm

PROGRAMS += $(B)/bin/ipp-analyse
PRODUCTS += $(B)/libanalyse.a
GENERATED += $(B)/gen/schema.h

$(B)/obj/analyse/%.o: PART_FLAGS := $(ANALYSE_FLAGS)
$(B)/obj/analyse/report/tables.o: $(B)/gen/schema.h

$(B)/gen/schema.h: share/schema.sql
	@mkdir -p $(@D)
	sed -n -e '/^-- @/{s/^-- @\(.*\)/; static const char schema_\1[] =/;p;}' -e '/^--/d' -e '/^;/d' \
		-e 's/..*/"&\\n"/p' $< | sed -e '1s/^; //' -e '$$s/$$/;/' >$@

$(B)/libanalyse.a: $(ANALYSE_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(B)/bin/ipp-analyse: $(B)/obj/analyse/main.o $(B)/libanalyse.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ANALYSE_LIBS)

# Lets scripts that were written for igprof run unchanged.
.PHONY: install-igprof-names
install-igprof-names: install
	ln -sf ipp "$(DESTDIR)$(PREFIX)/bin/igprof"
	ln -sf ipp-analyse "$(DESTDIR)$(PREFIX)/bin/igprof-analyse"
	ln -sf ipp-navigator "$(DESTDIR)$(PREFIX)/bin/igprof-navigator"
