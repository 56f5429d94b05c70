/* private.h - the part of the library that uses libunwind and zlib.
 *
 * It is a shared object of its own, which the library loads into a private link namespace with dlmopen(). In
 * the host's namespace libunwind would replace _Unwind_* and backtrace(), and either library could change
 * which copy the host's plugins get.
 *
 * Only one thread at a time may be in find_rule(), and only one in the gzip functions. The caller blocks
 * signals and provides a large stack. The functions take no lock, open no file and leave the host's errno
 * alone. */
#ifndef LIB_PRIVATE_PRIVATE_H
#define LIB_PRIVATE_PRIVATE_H

#include "lib/private/rule.h"

#define PRIVATE_FILE "libipp-private.so"
#define PRIVATE_SYMBOL "ipp_private"

enum { PRIVATE_TABLE_BYTES = 16 };

/* Takes compressed bytes. Returns 0 or minus an error number. */
typedef int private_output(const void *data, size_t size);

struct private_api {
	const char *version;
	bool (*start)(void);
	int *(*errno_address)(void); /* that namespace's, which is all that it uses of thread-local storage */

	/* Fills *rule for the instruction at `address`. The `size` bytes at `tables` are PRIVATE_TABLE_BYTES
	 * for this function's own use, and then entries as in .eh_frame. The one at offset `entry` covers the
	 * address. */
	void (*find_rule)(uint8_t *tables, size_t entry, size_t size, uintptr_t address, struct rule *rule);

	/* There is one gzip stream at a time. `comment` goes into its header, and must stay valid until the
	 * stream ends. Both return 0 or minus an error number. */
	int (*gzip_begin)(const char *comment);
	int (*gzip_write)(const void *data, size_t size, bool last, private_output *output);
};

bool derive_start(void);
void derive_rule(uint8_t *tables, size_t entry, size_t size, uintptr_t address, struct rule *rule);
int gzip_begin(const char *comment);
int gzip_write(const void *data, size_t size, bool last, private_output *output);

#endif
