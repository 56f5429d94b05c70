/* withdraw.c - takes back the exports that stand in front of no function.
 *
 * The name may be that of a function which this glibc lacks, and a program may look it up to learn whether it
 * exists. Or it may be a variable of the host's, such as `signal` or `accept`. The loader has bound the
 * program's references to the export before any of the library's code could run, so those are bound again
 * here, as they would be without the library. */
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/loader/slots.h"
#include "lib/process/lookup.h"

#include <string.h>
#include <sys/mman.h>

/* The loader passes over local symbols. The table can be made writable because its segment holds no code (-z
 * separate-code). */
static void hide_symbols(uintptr_t base)
{
	const ElfW(Ehdr) *header = (const void *)base;
	struct image image = { base, (const void *)(base + header->e_phoff), header->e_phnum };
	struct symbol_table table = dynamic_symbols(&image);
	size_t size = (uintptr_t)(table.entries + table.count) - base;
	bool is_writable = false;

	if (image_segment(&image, PT_LOAD, PF_X, base))
		return;
	for (ElfW(Sym) *symbol = table.entries; symbol < table.entries + table.count; symbol++) {
		if (symbol->st_shndx == SHN_UNDEF || !exports_is_idle(table.names + symbol->st_name))
			continue;
		if (!is_writable && SYS(mprotect, base, size, PROT_READ | PROT_WRITE) < 0)
			return;
		is_writable = true;
		symbol->st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
	}
	if (is_writable)
		SYS(mprotect, base, size, PROT_READ);
}

static void rebind(const struct import *import, void *argument)
{
	struct slots_object *object = argument;
	uintptr_t *slot = (uintptr_t *)(object->image.bias + import->relocation->r_offset);
	uintptr_t addend = (uintptr_t)import->relocation->r_addend;

	if (!(import->is_copy || exports_own_address(*slot - addend)) || !exports_is_idle(import->name))
		return;

	const void *variable = lookup_next(import->name).address;

	if ((!variable && (import->is_copy || ELF64_ST_BIND(import->symbol->st_info) != STB_WEAK)) ||
	    !slots_make_writable(object, (uintptr_t)slot))
		return;
	if (import->is_copy)
		memcpy(slot, variable, import->symbol->st_size);
	else
		*slot = (uintptr_t)variable + addend;
}

static int rebind_object(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct slots_object object = slots_open(info);

	(void)size, (void)unused;
	dynamic_visit_imports(&object.image, false, rebind, &object);
	slots_close(&object);
	return 0;
}

void exports_withdraw_idle(void)
{
	for (unsigned i = 0; i < exports_object_count; i++)
		hide_symbols(exports_objects[i].start);
	dl_iterate_phdr(rebind_object, NULL);
}
