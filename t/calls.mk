CHECK_PACKAGES += binutils ltrace
FULL_PACKAGES += uftrace
TEST_PRODUCTS += $(B)/t/count-names

$(B)/t/count-names: $(B)/obj/t/unit/count-names.o $(call lib_objects,profilers/count_names.c base/glob.c base/text.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^
