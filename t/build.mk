# The packages and programs that the tests need. A test that builds a program in a special way does so itself.
CHECK_PACKAGES += binutils clang gfortran libjemalloc2 libmimalloc2.0 libomp-dev libtbbmalloc2 libtcmalloc-minimal4 \
	libucx0 linux-perf lld mold ltrace pkgconf python3 python3-dev sqlite3 strace util-linux valgrind openmpi-bin libopenmpi-dev mpich libmpich-dev
FULL_PACKAGES += default-jdk-headless nodejs rustc golang-go git lammps gmsh time heaptrack libgoogle-perftools4 uftrace \
	libjpeg-turbo-progs slurmctld slurmd slurm-client munge iproute2 g++-aarch64-linux-gnu qemu-user

# Subjects are the programs that the tests profile.
TEST_PRODUCTS += $(addprefix $(B)/t/,children churn control cpu descriptors ending frames heap busy-heap inside limits many new \
	no-perf pools regions regions-bench soak thirsty throws timed traced waits waits-O0 waits-O2 $(LUA_VERSIONS:%=lua-host-%))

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

$(B)/t/regions-bench: t/bench/regions.c
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) $<

$(B)/t/waits-O0 $(B)/t/waits-O2: $(B)/t/waits-%: t/subjects/waits.c
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) -$* -fno-omit-frame-pointer $<

$(B)/t/lua-host-%: t/subjects/lua-host.c
	@mkdir -p $(@D)
	$(CC) -O2 -g -D_GNU_SOURCE -pthread -I. -MMD -MP -MF $@.d $(call lua_flags,$*) -o $@ $< -llua$*

# Hazards are programs that are hard on profilers; t/hazards/run.sh runs them. In a source, a line "// flags: ..."
# adds flags, and "// plugin: yes" also builds NAME.so with -DPLUGIN.
HAZARDS := $(patsubst %,$(B)/%,$(basename $(wildcard t/hazards/*.c t/hazards/*.cc)))
TEST_PRODUCTS += $(HAZARDS)
.PHONY: hazards
hazards: $(HAZARDS)

define build_hazard
@mkdir -p $(@D)
flags="-O2 -g -Wall -Wextra -pthread $$(sed -n 's|^// flags: ||p' $<) -ldl -lrt" && \
	if grep -q '^// plugin: yes' $<; then $(1) -DPLUGIN -shared -fPIC -o $@.so $< $$flags; fi && $(1) -o $@ $< $$flags
endef

$(B)/t/hazards/%: t/hazards/%.c t/hazards/hazard.h
	$(call build_hazard,$(CC))

$(B)/t/hazards/%: t/hazards/%.cc t/hazards/hazard.h
	$(call build_hazard,$(CXX) -std=gnu++17)

# The python3 on PATH may be a version manager's script, which takes many times longer to start than the system's.
# The tests take the system's if it is new enough for them.
TEST_PRODUCTS += $(B)/t/bin/python3
$(B)/t/bin/python3:
	@mkdir -p $(@D)
	if /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then ln -sf /usr/bin/python3 $@; \
	else ln -sf "$$(python3 -c 'import sys; print(sys.executable)')" $@; fi
