$(B)/bin/ipp: $(call lib_objects,profilers/event_kinds.c)
