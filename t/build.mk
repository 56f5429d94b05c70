# What the recorder's tests need. Programs that a test builds in a special way, it builds itself.
CHECK_PACKAGES += sqlite3 python3 python3-dev gfortran libjemalloc2 libtcmalloc-minimal4 valgrind
FULL_PACKAGES += default-jdk-headless nodejs rustc golang-go lammps heaptrack libgoogle-perftools4 time

SUBJECTS := $(addprefix $(B)/t/,cpu heap new frames ending control thirsty soak churn heap-blocks)
TEST_LIBRARIES := $(B)/t/compare/libipp.so $(B)/t/faults/libipp.so
TEST_PRODUCTS += $(SUBJECTS) $(TEST_LIBRARIES)

SUBJECT_FLAGS = -O2 -g -D_GNU_SOURCE -pthread -fno-builtin -fomit-frame-pointer -I. -MMD -MP -o $@

$(B)/t/%: t/subjects/%.c
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) $< -ldl -lrt -lutil

$(B)/t/%: t/subjects/%.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -fsized-deallocation $(SUBJECT_FLAGS) $<

$(B)/t/churn: t/bench/churn.c
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) $<

$(B)/t/heap-blocks: $(B)/obj/t/unit/heap-blocks.o \
		$(call lib_objects,profilers/heap_blocks.c profilers/heap_sampling.c base/*.c arch/$(CPU).c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

# Copies of the library with a test's wrappers linked in.
$(B)/obj/t/unit/walk-compare.o $(B)/obj/t/unit/memory-faults.o: PART_FLAGS := -fPIC -fvisibility=hidden
$(B)/t/compare/libipp.so: $(B)/obj/t/unit/walk-compare.o
$(B)/t/compare/libipp.so: WRAPPERS = $(patsubst %,-Xlinker --wrap=walk_from_%,call signal) -lunwind
$(B)/t/faults/libipp.so: $(B)/obj/t/unit/memory-faults.o
$(B)/t/faults/libipp.so: WRAPPERS = $(patsubst %,-Xlinker --wrap=%,pages_map pages_map_dense pages_map_sparse \
	arena_take arena_take_sparse)

$(TEST_LIBRARIES): $(LIB_OBJECTS)
	@mkdir -p $(@D)
	ln -sfn ../../lib/ipp $(@D)/ipp
	$(LIB_LINK) -o $@ $^ $(WRAPPERS) -ldl

SOAK_SECONDS = 600
soak: $(AFTER_SETUP)
	+@$(BUILD) -s test-products
	t/soak.sh $(SOAK_SECONDS)
