CHECK_PACKAGES += clang gfortran
TEST_PRODUCTS += $(B)/t/regions
