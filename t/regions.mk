CHECK_PACKAGES += clang gfortran
TEST_PRODUCTS += $(B)/t/regions $(B)/t/regions-bench

$(B)/t/regions-bench: t/bench/regions.c
	@mkdir -p $(@D)
	$(CC) $(SUBJECT_FLAGS) $<
