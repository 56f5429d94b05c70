# The test programs and libraries that are linked from the library's own objects.
TEST_LIBRARIES := $(patsubst %,$(B)/t/%/libipp.so,compare faults fast-clock stopwatch)
TEST_PRODUCTS += $(addprefix $(B)/t/,heap-blocks mapped-pieces count-names event-ring) $(TEST_LIBRARIES)

$(B)/t/heap-blocks: $(B)/obj/t/unit/heap-blocks.o \
		$(call lib_objects,modes/heap/blocks.c modes/heap/poisson.c base/*.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(B)/t/mapped-pieces: $(B)/obj/t/unit/mapped-pieces.o \
		$(call lib_objects,modes/resources/pieces.c modes/heap/poisson.c base/*.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(B)/t/count-names: $(B)/obj/t/unit/count-names.o $(call lib_objects,modes/calls/count_names.c base/glob.c base/text.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(B)/t/event-ring: $(B)/obj/t/unit/event-ring.o \
		$(call lib_objects,modes/sampling/event_ring.c base/*.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

# Copies of the library with a test's wrappers linked in.
$(patsubst %,$(B)/obj/t/unit/%.o,walk-compare memory-faults fast-clock stopwatch): PART_FLAGS := -fPIC -fvisibility=hidden
$(B)/t/compare/libipp.so: $(B)/obj/t/unit/walk-compare.o
$(B)/t/compare/libipp.so: WRAPPERS = $(patsubst %,-Xlinker --wrap=%,walk_keep_from_call walk_find_in_cache walk_from_signal step_salvage \
	object_tables_find object_tables_find_in_file) -lunwind
$(B)/t/faults/libipp.so: $(B)/obj/t/unit/memory-faults.o
$(B)/t/faults/libipp.so: WRAPPERS = $(patsubst %,-Xlinker --wrap=%,pages_map pages_map_dense pages_map_sparse \
	arena_take arena_take_sparse)
$(B)/t/fast-clock/libipp.so: $(B)/obj/t/unit/fast-clock.o
$(B)/t/fast-clock/libipp.so: WRAPPERS = -Xlinker --wrap=process_age_ns
$(B)/t/stopwatch/libipp.so: $(B)/obj/t/unit/stopwatch.o
$(B)/t/stopwatch/libipp.so: WRAPPERS = $(patsubst %,-Xlinker --wrap=%,axis_note axis_scan times_add times_flush times_end \
	growth_watch checkpoints_poll dump_write)

$(TEST_LIBRARIES): $(LIB_OBJECTS) $(ALL_EXPORTS)
	@mkdir -p $(@D)
	ln -sfn ../../lib/ipp $(@D)/ipp
	$(LIB_LINK) -o $@ $^ $(WRAPPERS) -ldl

# A copy of the library that works as it must before glibc 2.35, with a launcher beside it.
TEST_PRODUCTS += $(B)/t/fallback/lib/ipp/libipp-core.so $(B)/t/fallback/bin/ipp

$(B)/obj/t/unit/old-loader.o: PART_FLAGS := -fPIC -fvisibility=hidden
$(B)/t/fallback/lib/ipp/libipp-core.so: $(LIB_OBJECTS) $(CORE_EXPORTS) $(B)/obj/t/unit/old-loader.o $(GROUP_LIBRARIES) $(PRIVATE)
	rm -rf $(B)/t/fallback/lib && mkdir -p $(B)/t/fallback/lib && cp -RP $(B)/lib/ipp $(@D)
	$(subst $(COMMA)-z$(COMMA)initfirst,,$(LIB_LINK)) -o $@ $(filter %.o,$^) -Wl,--wrap=lookup_next -ldl

$(B)/t/fallback/bin/ipp: $(B)/bin/ipp
	install -D $< $@

COMMA := ,

# Each CPU's files are checked as that CPU's compiler sees them.
$(foreach cpu,x86_64 aarch64,$(eval $(B)/lint/lib/%_$(cpu).c.types $(B)/lint/lib/%_$(cpu).c.tidy: LINT_TARGET := $(cpu)-linux-gnu))
