TEST_PRODUCTS += $(LUA_VERSIONS:%=$(B)/t/lua-host-%)

$(B)/t/lua-host-%: t/subjects/lua-host.c lib/ipp.h
	@mkdir -p $(@D)
	$(CC) -O2 -g -D_GNU_SOURCE -pthread -I. $(call lua_flags,$*) -o $@ $< -llua$*

$(B)/lint/t/subjects/lua-host.c.tidy: BASE_FLAGS += $(call lua_flags,$(lastword $(LUA_VERSIONS)))
