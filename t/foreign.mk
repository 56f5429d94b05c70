FULL_PACKAGES += g++-aarch64-linux-gnu qemu-user

# A copy of the library that works as it must before glibc 2.35, with a launcher beside it.
TEST_PRODUCTS += $(B)/t/fallback/lib/libipp.so $(B)/t/fallback/bin/ipp

$(B)/obj/t/unit/old-loader.o: PART_FLAGS := -fPIC -fvisibility=hidden
$(B)/t/fallback/lib/libipp.so: $(LIB_OBJECTS) $(B)/obj/t/unit/old-loader.o
	@mkdir -p $(@D)
	ln -sfn ../../../lib/ipp $(@D)/ipp
	$(subst $(COMMA)-z$(COMMA)initfirst,,$(LIB_LINK)) -o $@ $^ -Wl,--wrap=real_look_up -ldl

$(B)/t/fallback/bin/ipp: $(B)/bin/ipp
	install -D $< $@

COMMA := ,
