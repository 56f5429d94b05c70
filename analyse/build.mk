PACKAGES += binutils-dev libiberty-dev libdw-dev libsqlite3-dev libpcre2-dev zlib1g-dev libzstd-dev liblzma-dev libbz2-dev libedit-dev
PACKAGES += libisal-dev
CHECK_PACKAGES += bzip2 gfortran clang libclang-rt-dev graphviz valgrind linux-perf google-perftools libgoogle-perftools-dev chromium python3
CHECK_PACKAGES += xz-utils llvm dwz libdebuginfod1
FULL_PACKAGES += rustc time golang-go

LAYERS += $(addprefix analyse/,base model symbols read/common read/dump read/import read \
	transform overview load report driver cli \
	report/terminal report/pictures report/export report/db trace prompt) analyse

# It prints the same tables of regions as the library.
ANALYSE_SOURCES := $(filter-out analyse/main.c analyse/out_of_memory.c,$(call find_files,analyse,*.c)) $(wildcard lib/common/*.c)
ANALYSE_OBJECTS := $(ANALYSE_SOURCES:%.c=$(B)/obj/%.o)

# $(call if_library,FILE,FLAGS) gives FLAGS if the compiler can find the library FILE.
if_library = $(if $(call library_path,$(1)),$(2))

# libbfd has no stable ABI, so it is linked statically; its later releases need libsframe and zstd.
ANALYSE_BZIP2 := $(call if_library,libbz2.so,-lbz2)
ANALYSE_ISAL := $(call if_library,libisal.so,-lisal)
ANALYSE_LIBEDIT := $(call if_library,libedit.so,-ledit)
ANALYSE_LZMA := $(call if_library,liblzma.so,-llzma)
ANALYSE_ZSTD := $(call if_library,libzstd.so,-lzstd)
ANALYSE_FLAGS := $(if $(ANALYSE_BZIP2),-DHAVE_BZIP2) $(if $(ANALYSE_LIBEDIT),-DHAVE_LIBEDIT) \
	$(if $(ANALYSE_LZMA),-DHAVE_LZMA) $(if $(ANALYSE_ZSTD),-DHAVE_ZSTD) $(if $(ANALYSE_ISAL),-DHAVE_ISAL)
ANALYSE_LIBS := -l:libbfd.a $(call if_library,libsframe.a,-l:libsframe.a) -l:libiberty.a \
	$(ANALYSE_ZSTD) $(ANALYSE_LZMA) $(ANALYSE_BZIP2) $(ANALYSE_ISAL) $(ANALYSE_LIBEDIT) \
	-ldw -lelf -lsqlite3 -lpcre2-8 -lz -ldl -lm -pthread

PROGRAMS += $(B)/bin/ipp-analyse
PRODUCTS += $(B)/libanalyse.a
GENERATED += $(B)/gen/schema.h $(B)/gen/flame.js.inc

$(B)/obj/analyse/%.o: PART_FLAGS := $(ANALYSE_FLAGS)
$(B)/lint/analyse/%: BASE_FLAGS += $(ANALYSE_FLAGS)
$(B)/obj/analyse/report/db/tables.o: $(B)/gen/schema.h
$(B)/obj/analyse/report/pictures/flame.o: $(B)/gen/flame.js.inc

$(B)/gen/flame.js.inc: share/flame.js
	@mkdir -p $(@D)
	od -An -v -tx1 $< | sed 's/ \(..\)/0x\1,/g' >$@

$(B)/gen/schema.h: share/schema.sql
	@mkdir -p $(@D)
	sed -n -e '/^-- @/{s/^-- @\(.*\)/; static const char schema_\1[] =/;p;}' -e '/^--/d' -e '/^;/d' \
		-e 's/..*/"&\\n"/p' $< | sed -e '1s/^; //' -e '$$s/$$/;/' >$@

$(B)/libanalyse.a: $(ANALYSE_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(B)/bin/ipp-analyse: $(B)/obj/analyse/main.o $(B)/obj/analyse/out_of_memory.o $(B)/libanalyse.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ANALYSE_LIBS)

# Lets scripts that were written for igprof run unchanged.
.PHONY: install-igprof-names
install-igprof-names: install
	ln -sf ipp "$(DESTDIR)$(PREFIX)/bin/igprof"
	ln -sf ipp-analyse "$(DESTDIR)$(PREFIX)/bin/igprof-analyse"
	ln -sf ipp-navigator "$(DESTDIR)$(PREFIX)/bin/igprof-navigator"
