STUB_LIBRARIES := $(B)/lib/libipp-stub.a $(B)/lib/libipp-stub.so
PRODUCTS += $(STUB_LIBRARIES)

$(B)/lib/libipp-stub.a: $(B)/obj/lib/stub/stub.o
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(B)/lib/libipp-stub.so: $(B)/obj/lib/stub/stub.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,-soname,libipp-stub.so -o $@ $^

.PHONY: install-stub
install: install-stub
install-stub: all
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(STUB_LIBRARIES)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" lib/ipp-profile.h lib/stub/ipp.f90
