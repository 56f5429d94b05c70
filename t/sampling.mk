CHECK_PACKAGES += linux-perf util-linux

TEST_PRODUCTS += $(B)/t/waits $(B)/t/waits-O0 $(B)/t/waits-O2 $(B)/t/no-perf $(B)/t/inside $(B)/t/event-ring

$(B)/t/waits-O0 $(B)/t/waits-O2: $(B)/t/waits-%: t/subjects/waits.c
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) -$* -fno-omit-frame-pointer $<

$(B)/t/event-ring: $(B)/obj/t/unit/event-ring.o \
		$(call lib_objects,profilers/event_ring.c base/*.c arch/$(CPU).c arch/$(CPU)_sampled.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^
