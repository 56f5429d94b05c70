CHECK_PACKAGES += openmpi-bin libopenmpi-dev mpich libmpich-dev strace
