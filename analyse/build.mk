PACKAGES += binutils-dev libiberty-dev libdw-dev libsqlite3-dev libpcre2-dev zlib1g-dev libzstd-dev libbz2-dev libedit-dev
CHECK_PACKAGES += bzip2 gfortran clang libclang-rt-dev graphviz valgrind linux-perf google-perftools libgoogle-perftools-dev chromium python3
FULL_PACKAGES += rustc time golang-go

# It prints the same tables of regions as the library.
ANALYSE_SOURCES := $(filter-out analyse/main.c,$(wildcard analyse/*.c analyse/*/*.c)) $(wildcard lib/common/*.c)
ANALYSE_OBJECTS := $(ANALYSE_SOURCES:%.c=$(B)/obj/%.o)

# $(call if_library,FILE,FLAGS) gives FLAGS if the compiler can find the library FILE.
if_library = $(if $(filter /%,$(shell $(CC) $(LDFLAGS) -print-file-name=$(1))),$(2))

# libbfd has no stable ABI, so it is linked statically; its later releases need libsframe and zstd.
ANALYSE_BZIP2 := $(call if_library,libbz2.so,-lbz2)
ANALYSE_LIBEDIT := $(call if_library,libedit.so,-ledit)
ANALYSE_FLAGS := $(if $(ANALYSE_BZIP2),-DHAVE_BZIP2) $(if $(ANALYSE_LIBEDIT),-DHAVE_LIBEDIT)
ANALYSE_LIBS := -l:libbfd.a $(call if_library,libsframe.a,-l:libsframe.a) -l:libiberty.a \
	$(call if_library,libzstd.so,-lzstd) $(ANALYSE_BZIP2) $(ANALYSE_LIBEDIT) -ldw -lsqlite3 -lpcre2-8 -lz -ldl -lm -pthread

PROGRAMS += $(B)/bin/ipp-analyse
PRODUCTS += $(B)/libanalyse.a
GENERATED += $(B)/gen/schema.h $(B)/gen/flame.js.inc

$(B)/obj/analyse/%.o: PART_FLAGS := $(ANALYSE_FLAGS)
$(B)/lint/analyse/%: BASE_FLAGS += $(ANALYSE_FLAGS)
$(B)/obj/analyse/report/tables.o: $(B)/gen/schema.h
$(B)/obj/analyse/report/flame.o: $(B)/gen/flame.js.inc

$(B)/gen/flame.js.inc: share/flame.js
	@mkdir -p $(@D)
	od -An -v -tx1 $< | sed 's/ \(..\)/0x\1,/g' >$@

$(B)/gen/schema.h: share/schema.sql
	@mkdir -p $(@D)
	sed -n -e '/^-- @/{s/^-- @\(.*\)/; static const char schema_\1[] =/;p;}' -e '/^--/d' -e '/^;/d' \
		-e 's/..*/"&\\n"/p' $< | sed -e '1s/^; //' -e '$$s/$$/;/' >$@

$(B)/libanalyse.a: $(ANALYSE_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(B)/bin/ipp-analyse: $(B)/obj/analyse/main.o $(B)/libanalyse.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ANALYSE_LIBS)

# For the tests: the same sources under ASan and UBSan, as a program and as libFuzzer's targets.
# They are not PIE, since clang 14's ASan can fail to start under the address randomisation of newer kernels.
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_OBJECTS := $(ANALYSE_SOURCES:%.c=$(B)/sanitized/obj/%.o)
FUZZERS := $(patsubst t/fuzz/%.c,$(B)/sanitized/fuzz-%,$(wildcard t/fuzz/*.c))
TEST_PRODUCTS += $(B)/sanitized/bin/ipp-analyse $(FUZZERS)

$(B)/sanitized/obj/%.o: %.c | $(B)/gen/schema.h $(B)/gen/flame.js.inc
	@mkdir -p $(@D)
	clang $(BASE_FLAGS) $(WARNINGS) $(ANALYSE_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(B)/sanitized/bin/ipp-analyse: $(B)/sanitized/obj/analyse/main.o $(SANITIZED_OBJECTS)
	@mkdir -p $(@D)
	clang $(SANITIZE) -no-pie -o $@ $^ $(ANALYSE_LIBS)

$(FUZZERS): $(B)/sanitized/fuzz-%: $(B)/sanitized/obj/t/fuzz/%.o $(SANITIZED_OBJECTS)
	clang $(SANITIZE) -fsanitize=fuzzer -no-pie -o $@ $^ $(ANALYSE_LIBS)

$(B)/sanitized/fuzz-gmon: | $(B)/sanitized/gmon-program
$(B)/sanitized/gmon-program: t/fuzz/gmon-program.s
	@mkdir -p $(@D)
	$(CC) -nostdlib -static -Wl,-Ttext=0x10000,--build-id=none,-z,noexecstack -o $@ $<

# Fuzzes each reader in turn, starting from the inputs in t/fuzz/NAME/.
FUZZ_SECONDS = 900
.PHONY: fuzz
fuzz: $(FUZZERS)
	for name in $(FUZZERS:$(B)/sanitized/fuzz-%=%); do \
		mkdir -p $(B)/corpus/$$name && \
		$(B)/sanitized/fuzz-$$name -max_total_time=$(FUZZ_SECONDS) -timeout=20 -max_len=8192 \
			-artifact_prefix=$(B)/corpus/ $(B)/corpus/$$name t/fuzz/$$name || exit; \
	done

# Lets scripts that were written for igprof run unchanged.
.PHONY: install-igprof-names
install-igprof-names: install
	ln -sf ipp "$(DESTDIR)$(PREFIX)/bin/igprof"
	ln -sf ipp-analyse "$(DESTDIR)$(PREFIX)/bin/igprof-analyse"
	ln -sf ipp-navigator "$(DESTDIR)$(PREFIX)/bin/igprof-navigator"
