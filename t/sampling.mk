CHECK_PACKAGES += linux-perf util-linux

TEST_PRODUCTS += $(B)/t/waits $(B)/t/waits-O0 $(B)/t/waits-O2 $(B)/t/no-perf $(B)/t/inside

$(B)/t/waits-O0 $(B)/t/waits-O2: $(B)/t/waits-%: t/subjects/waits.c
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) -$* -fno-omit-frame-pointer $<
