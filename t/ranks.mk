CHECK_PACKAGES += libomp-dev
