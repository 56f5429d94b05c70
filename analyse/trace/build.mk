PACKAGES += libotf2-trace-dev
CHECK_PACKAGES += otf2-tools

OTF2_LIBS := $(call if_library,libotf2.so,-lotf2)
ANALYSE_LIBS += $(OTF2_LIBS)
$(foreach file,analyse/trace/otf2 analyse/trace/otf2_mpi,$(B)/obj/$(file).o $(B)/sanitized/obj/$(file).o \
	$(B)/lint/$(file).c.types $(B)/lint/$(file).c.tidy): BASE_FLAGS += $(if $(OTF2_LIBS),-DHAVE_OTF2)
