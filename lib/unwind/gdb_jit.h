/* gdb_jit.h - reads what a JIT compiler offers to debuggers: a list of ELF images in its memory, each with
 * the symbols and perhaps the unwind tables of some generated code. The list may change meanwhile and the
 * images may be damaged, so gdb_jit_describe() must run under the fault guard. Signal-safe. */
#ifndef LIB_UNWIND_GDB_JIT_H
#define LIB_UNWIND_GDB_JIT_H

#include "lib/unwind/describe.h"

/* What shows that the answer to a query is no longer sure. The compiler calls an empty function at each
 * change, but that cannot be hooked. */
struct gdb_jit_stamp {
	const struct gdb_jit_descriptor *descriptor; /* null if no image had the address */
	const char *name;
	size_t name_bytes;
	uint64_t list_hash, name_hash;
};

struct gdb_jit_query {
	uintptr_t address;
	struct description found; /* what the images do not say is left as it is */
	struct gdb_jit_stamp *stamp;
};

/* Notes an address in the code of a compiler that has just registered some tables. Its list is found even if
 * it has no dynamic symbol. The caller of this and the next holds the sites lock. */
void gdb_jit_note_compiler(uintptr_t address);

void gdb_jit_describe(struct gdb_jit_query *query);

/* It reads as code_hash() does. */
bool gdb_jit_is_unchanged(const struct gdb_jit_stamp *stamp, bool may_fault);

#endif
