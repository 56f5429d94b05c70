REGIONS_OBJECTS := $(call lib_objects,regions/*.c)
LIB_OBJECTS += $(REGIONS_OBJECTS)
$(B)/lib/libipp.so: $(REGIONS_OBJECTS)

# The analyser prints the same tables.
REGION_TABLE_SOURCES := lib/regions/table.c lib/regions/print.c
SANITIZED_TABLE_OBJECTS := $(REGION_TABLE_SOURCES:%.c=$(B)/sanitized/obj/%.o)
$(B)/libanalyse.a: $(REGION_TABLE_SOURCES:%.c=$(B)/obj/%.o)
$(B)/sanitized/bin/ipp-analyse $(FUZZERS): $(SANITIZED_TABLE_OBJECTS)
