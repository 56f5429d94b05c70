/* private.h - the part of the library that uses libunwind and zlib.
 *
 * It is a shared object of its own, which libipp.so loads into a private namespace with dlmopen(). In the
 * host's namespace libunwind would replace _Unwind_* and backtrace(), and either library could change
 * which copy the host's plugins get. Calls into it must be serialised per function group, with signals
 * blocked and on a large stack. It takes no lock, opens nothing and leaves the host's errno alone. */
#ifndef LIB_PRIVATE_PRIVATE_H
#define LIB_PRIVATE_PRIVATE_H

#include "lib/base/image.h"
#include "lib/private/rule.h"

#define PRIVATE_FILE "ipp/libipp-private.so" /* from the folder of libipp.so */
#define PRIVATE_SYMBOL "ipp_private"

/* Takes compressed bytes. Returns 0 or minus an error number. */
typedef int private_output(const void *data, size_t size);

struct private_api {
	const char *version;
	bool (*start)(void);

	/* Fills *rule for the instruction at `address`, and *range_start if the tables cover it. */
	void (*find_rule)(const struct image *image, uintptr_t address, struct rule *rule,
			  uintptr_t *range_start);

	/* One gzip stream at a time. `comment` goes into its header and is kept until the end. */
	int (*gzip_begin)(const char *comment);
	int (*gzip_write)(const void *data, size_t size, bool last, private_output *output);
};

bool derive_start(void);
void derive_rule(const struct image *image, uintptr_t address, struct rule *rule, uintptr_t *range_start);
int gzip_begin(const char *comment);
int gzip_write(const void *data, size_t size, bool last, private_output *output);

#endif
