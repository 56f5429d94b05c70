# What the recorder's tests need. Programs that a test builds in a special way, it builds itself.
CHECK_PACKAGES += sqlite3 python3 python3-dev gfortran libjemalloc2 libtcmalloc-minimal4 valgrind
FULL_PACKAGES += default-jdk-headless nodejs rustc golang-go lammps heaptrack libgoogle-perftools4 time

SUBJECTS := $(addprefix $(B)/t/,cpu heap new frames ending control thirsty soak churn)
TEST_PRODUCTS += $(SUBJECTS)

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

SOAK_SECONDS = 600
soak: $(AFTER_SETUP)
	+@$(BUILD) -s test-products
	t/soak.sh $(SOAK_SECONDS)
