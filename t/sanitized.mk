# The analyser's sources under ASan and UBSan, as a program and as libFuzzer's targets.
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
