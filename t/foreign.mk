FULL_PACKAGES += g++-aarch64-linux-gnu qemu-user
