CHECK_PACKAGES += openmpi-bin libopenmpi-dev mpich libmpich-dev strace
FULL_PACKAGES += slurmctld slurmd slurm-client munge iproute2

$(B)/lint/t/subjects/%: BASE_FLAGS += $(addprefix -isystem,$(shell mpicc.openmpi --showme:incdirs))
