/* signing.h - hides from libunwind the table entries that say when a return address is signed.
 * libunwind 1.6 stops at them as unknown. They are not needed, as the walk takes the signature off every
 * address. */
#ifndef LIB_PRIVATE_SIGNING_H
#define LIB_PRIVATE_SIGNING_H

#include "lib/base/image.h"

enum { SIGNING_MAX_ENTRIES = 128 }; /* one for the prologue and one for each epilogue */

struct signing {
	uintptr_t start;
	uint32_t offsets[SIGNING_MAX_ENTRIES], count;
};

/* Finds them in the frame description entry at `fde`. */
void signing_find(struct signing *signing, const struct image *image, uintptr_t fde);

/* Turns those in the word that was read from `address` into no-ops. */
void signing_hide(const struct signing *signing, uintptr_t address, void *word);

#endif
