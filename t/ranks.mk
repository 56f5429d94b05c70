CHECK_PACKAGES += libomp-dev

$(B)/lint/t/subjects/ranks-uneven.c.tidy: BASE_FLAGS += $(addprefix -isystem,$(shell mpicc.openmpi --showme:incdirs))
