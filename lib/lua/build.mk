# One module for each version of Lua whose lua.h is in LUA_INCLUDES. It takes Lua's functions from its host.
PACKAGES += liblua5.1-0-dev liblua5.2-dev liblua5.3-dev liblua5.4-dev
CHECK_PACKAGES += lua5.1 lua5.2 lua5.3 lua5.4

LUA_INCLUDES ?= $(wildcard $(foreach top,$(PREFIX) /usr/local /usr,$(top)/include/lua5* $(top)/include/lua-5* $(top)/include))
LUA_HEADERS := $(wildcard $(LUA_INCLUDES:%=%/lua.h))
lua_include = $(dir $(firstword $(shell grep -lE 'define[[:space:]]+LUA_VERSION_NUM[[:space:]]+$(subst .,0,$(1))' \
	$(LUA_HEADERS) /dev/null)))
LUA_VERSIONS := $(foreach version,5.1 5.2 5.3 5.4,$(if $(call lua_include,$(version)),$(version)))
PRODUCTS += $(LUA_VERSIONS:%=$(B)/lib/lua/%/ipp.so)

# `nodelete`: a coroutine may still have the hook when its state unloads the module.
$(B)/lib/lua/%/ipp.so: $(wildcard lib/lua/*.[ch]) lib/ipp.h lib/ipp-script.h
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(call lua_flags,$*) -fPIC -fvisibility=hidden \
		-fexceptions $(LDFLAGS) -shared -Wl,-z,nodelete -o $@ $(filter %.c,$^)

# Naming /usr/include again would change the order in which the compiler searches.
lua_flags = $(addprefix -isystem ,$(filter-out /usr/include/,$(call lua_include,$(1))))
$(B)/lint/lib/lua/%: BASE_FLAGS += $(call lua_flags,$(lastword $(LUA_VERSIONS)))

.PHONY: install-lua
install: install-lua
install-lua: all
	for version in $(LUA_VERSIONS); do \
		install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/lua/$$version" $(B)/lib/lua/$$version/ipp.so || exit; \
	done
