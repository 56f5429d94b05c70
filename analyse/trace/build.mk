PACKAGES += libotf2-trace-dev
CHECK_PACKAGES += otf2-tools

OTF2_LIBS := $(call if_library,libotf2.so,-lotf2)
ANALYSE_LIBS += $(OTF2_LIBS)
$(B)/obj/analyse/trace/otf2.o $(B)/sanitized/obj/analyse/trace/otf2.o $(B)/lint/analyse/trace/otf2.c.types \
	$(B)/lint/analyse/trace/otf2.c.tidy: BASE_FLAGS += $(if $(OTF2_LIBS),-DHAVE_OTF2)
