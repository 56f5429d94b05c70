CHECK_PACKAGES += sqlite3 python3
