TEST_PRODUCTS += $(B)/t/descriptors $(B)/t/throws
