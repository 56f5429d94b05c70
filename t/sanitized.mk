# The analyser and the navigator under sanitizers, and libFuzzer's targets. $(B)/sanitized has AddressSanitizer and
# UBSan, and $(B)/thread-sanitized has ThreadSanitizer.
# They are not PIE, since clang 14's sanitizers can fail to start under the address randomisation of newer kernels.
$(B)/sanitized/%: SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
$(B)/thread-sanitized/%: SANITIZE := -fsanitize=thread

# The programs share their objects with the fuzzers, and so carry libFuzzer's counters.
$(B)/sanitized/obj/%: SANITIZED_FLAGS := -O0 -fsanitize=fuzzer-no-link
$(B)/thread-sanitized/obj/%: SANITIZED_FLAGS := -O1

NAVIGATOR_LIBRARY_SOURCES := $(filter-out navigator/main.c,$(call find_files,navigator,*.c))
FUZZERS := $(patsubst t/fuzz/%.c,$(B)/sanitized/fuzz-%,$(wildcard t/fuzz/*.c))
TEST_PRODUCTS += $(B)/sanitized/bin/ipp-analyse $(B)/sanitized/bin/ipp-navigator $(FUZZERS)
FULL_PRODUCTS += $(B)/thread-sanitized/bin/ipp-analyse $(B)/thread-sanitized/bin/ipp-navigator

define compile_sanitized
@mkdir -p $(@D)
clang $(BASE_FLAGS) $(filter-out -Werror,$(WARNINGS)) $(ANALYSE_FLAGS) $(SANITIZE) $(SANITIZED_FLAGS) -gline-tables-only \
	-MMD -MP -c -o $@ $<
endef

define link_sanitized
@mkdir -p $(@D)
clang $(SANITIZE) $(1) -no-pie -o $@ $^ $(if $(findstring /obj/navigator/,$^),$(NAVIGATOR_LIBS)) $(ANALYSE_LIBS)
endef

# $(call sanitized_build,FOLDER) gives the rules for the two programs in that folder.
define sanitized_build
$(1)/obj/%.o: %.c Makefile | $(GENERATED)
	$$(compile_sanitized)

$(1)/bin/ipp-analyse: $(patsubst %.c,$(1)/obj/%.o,analyse/main.c $(ANALYSE_SOURCES))
	$$(link_sanitized)

$(1)/bin/ipp-navigator: $(patsubst %.c,$(1)/obj/%.o,navigator/main.c $(NAVIGATOR_LIBRARY_SOURCES) $(ANALYSE_SOURCES))
	$$(link_sanitized)
endef
$(eval $(call sanitized_build,$(B)/sanitized))
$(eval $(call sanitized_build,$(B)/thread-sanitized))

$(FUZZERS): $(B)/sanitized/fuzz-%: $(B)/sanitized/obj/t/fuzz/%.o $(ANALYSE_SOURCES:%.c=$(B)/sanitized/obj/%.o)
	$(call link_sanitized,-fsanitize=fuzzer)

$(B)/sanitized/fuzz-gmon: | $(B)/sanitized/gmon-program
$(B)/sanitized/gmon-program: t/fuzz/gmon-program.s
	@mkdir -p $(@D)
	$(CC) -nostdlib -static -Wl,-Ttext=0x10000,--build-id=none,-z,noexecstack -o $@ $<

# The fuzzer of requests holds the whole navigator, with its main() under another name.
$(B)/sanitized/fuzz-request: $(B)/sanitized/obj/navigator-main.o $(NAVIGATOR_LIBRARY_SOURCES:%.c=$(B)/sanitized/obj/%.o) \
	| $(B)/sanitized/request.db $(B)/sanitized/timed.db
$(B)/sanitized/obj/navigator-main.o: $(B)/sanitized/obj/navigator/main.o
	objcopy --redefine-sym main=navigator_main $< $@
$(B)/sanitized/request.db: t/released/0.1.0/job.dump
$(B)/sanitized/timed.db: t/formats/time-axis/run.gz
$(B)/sanitized/request.db $(B)/sanitized/timed.db: $(B)/bin/ipp-analyse
	@mkdir -p $(@D)
	$(B)/bin/ipp-analyse --db $@ $(filter t/%,$^) 2>/dev/null

# Runs each fuzzer in turn, starting from the inputs in t/fuzz/NAME/.
FUZZ_SECONDS = 900
.PHONY: fuzz
fuzz: $(FUZZERS)
	for name in $(FUZZERS:$(B)/sanitized/fuzz-%=%); do \
		mkdir -p $(B)/corpus/$$name && \
		$(B)/sanitized/fuzz-$$name -max_total_time=$(FUZZ_SECONDS) -timeout=20 -max_len=8192 \
			-artifact_prefix=$(B)/corpus/ $(B)/corpus/$$name t/fuzz/$$name || exit; \
	done
