/* signing.h - hides DW_CFA_AARCH64_negate_ra_state from libunwind. With pointer authentication, that
 * instruction of the unwind tables says where a return address is signed, and libunwind 1.6 stops at it as
 * unknown. The walk does not need it, as it takes the signature off every address. */
#ifndef LIB_PRIVATE_SIGNING_H
#define LIB_PRIVATE_SIGNING_H

#include "lib/base/image.h"

enum { SIGNING_MAX_ENTRIES = 128 }; /* one for the prologue and one for each epilogue */

struct signing {
	uintptr_t start;
	uint32_t offsets[SIGNING_MAX_ENTRIES], count;
};

/* Finds those instructions in the frame description entry at `fde`. */
void signing_find(struct signing *signing, const struct image *image, uintptr_t fde);

/* `word` has been read from `address`. Turns any of those instructions in it into DW_CFA_nop. */
void signing_hide(const struct signing *signing, uintptr_t address, void *word);

#endif
