CHECK_PACKAGES += binutils ltrace
FULL_PACKAGES += uftrace
