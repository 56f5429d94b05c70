/* code_hash.h - hashes memory that a JIT compiler may have changed or unmapped. Signal-safe. */
#ifndef LIB_UNWIND_CODE_HASH_H
#define LIB_UNWIND_CODE_HASH_H

#include "lib/base/peek.h"
#include "lib/base/sys.h"

/* Adds the aligned words that hold those bytes to `hash`. The rules of peek() apply. Unless the caller
 * `may_fault`, each page is probed first, and the result is 0 if one cannot be read. */
INLINE uint64_t code_hash(uint64_t hash, uintptr_t start, size_t size, bool may_fault)
{
	for (uintptr_t at = start & -sizeof(at); at < start + size; at += sizeof(at)) {
		if (!may_fault && (at <= start || at % SYS_PAGE == 0) && !sys_readable(at))
			return 0;
		hash = hash_mix(hash + peek(at));
	}
	return hash;
}

#endif
