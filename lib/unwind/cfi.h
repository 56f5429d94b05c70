/* cfi.h - reads call frame information: the entries of .eh_frame and .debug_frame, wherever they lie.
 *
 * libunwind reads only an indexed .eh_frame near its code, and gives up on an entry that mentions a vector
 * register. So the entry for an address is found here, and restated in a form that every libunwind reads. The
 * tables may be damaged: nothing outside a section's bounds is read. Signal-safe. */
#ifndef LIB_UNWIND_CFI_H
#define LIB_UNWIND_CFI_H

#include "lib/private/private.h"

struct cfi_section {
	const uint8_t *start, *end;
	uintptr_t address;   /* where `start` lies as the code sees it, for relative pointers */
	uintptr_t text_base; /* for pointers that count from the code's start */
	uintptr_t bias;      /* added to absolute pointers */
	bool is_debug_frame;
};

/* A frame description entry (FDE), with what it takes from its common entry (CIE). */
struct cfi_entry {
	struct cfi_section section;
	uintptr_t start, end;                               /* of the code */
	const uint8_t *common, *common_end, *own, *own_end; /* the instructions of both */
	uint64_t code_factor, return_column;
	int64_t data_factor;
	uint8_t encoding;
	bool is_signal_frame;
};

/* Reads the entry at `at`, and returns the next one, or NULL at the end of the section. A common entry, or
 * one that makes no sense, covers no code. */
const uint8_t *cfi_read(const struct cfi_section *section, const uint8_t *at, struct cfi_entry *entry);

INLINE bool cfi_covers(const struct cfi_entry *entry, uintptr_t address)
{
	return address - entry->start < entry->end - entry->start;
}

/* Tries each entry from `first` on. */
bool cfi_search(const struct cfi_section *section, const uint8_t *first, uintptr_t address,
		struct cfi_entry *entry);

/* Derives the rule of an address that the entry covers. The caller holds the sites lock. */
struct rule cfi_rule(const struct cfi_entry *entry, uintptr_t address);

#endif
