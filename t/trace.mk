TEST_PRODUCTS += $(B)/t/traced
