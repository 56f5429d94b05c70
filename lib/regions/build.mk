REGIONS_OBJECTS := $(call lib_objects,regions/*.c)
LIB_OBJECTS += $(REGIONS_OBJECTS)
$(B)/lib/libipp.so: $(REGIONS_OBJECTS)
