PACKAGES += libmicrohttpd-dev libsqlite3-dev
CHECK_PACKAGES += chromium curl graphviz python3 sqlite3 util-linux
FULL_PACKAGES += firefox-esr
PROGRAMS += $(B)/bin/ipp-navigator

LAYERS += $(addprefix navigator/,base data widgets pages server cli) navigator

NAVIGATOR_SOURCE := $(wildcard navigator/*.c navigator/*/*.c)
NAVIGATOR_ASSETS := $(patsubst %,$(B)/gen/share/%.inc,navigator.css dark.css navigator.js flame.js timeline.js icon.svg)
# navigator/base/attempt.h says why these are wrapped.
NAVIGATOR_LIBS := $(patsubst %,-Xlinker --wrap=%,xmalloc xcalloc xrealloc xmalloc_failed free) -lmicrohttpd
GENERATED += $(NAVIGATOR_ASSETS)

$(B)/bin/ipp-navigator: $(NAVIGATOR_SOURCE:%.c=$(B)/obj/%.o) $(B)/obj/analyse/out_of_memory.o $(B)/libanalyse.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(NAVIGATOR_LIBS) $(ANALYSE_LIBS) -pthread

$(B)/obj/navigator/pages/assets.o: $(NAVIGATOR_ASSETS)

# A file's bytes, as the initialiser of an array.
$(NAVIGATOR_ASSETS): $(B)/gen/%.inc: %
	@mkdir -p $(@D)
	od -An -v -tx1 $< | sed 's/ \(..\)/0x\1,/g' >$@

TEST_PRODUCTS += $(B)/t/navigator/tracker
$(B)/t/navigator/tracker: t/navigator/tracker.cc
	@mkdir -p $(@D)
	$(CXX) -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -o $@ $<

TEST_PRODUCTS += $(B)/t/navigator/hold_query.so
$(B)/t/navigator/hold_query.so: t/navigator/hold_query.c
	@mkdir -p $(@D)
	$(CC) -O2 -D_GNU_SOURCE -fPIC -shared -o $@ $< -ldl

TEST_PRODUCTS += $(B)/t/navigator/phases
$(B)/t/navigator/phases: t/navigator/phases.c
	@mkdir -p $(@D)
	$(CC) -O0 -g -pthread -o $@ $<
