/* data_symbols.c - repairs references to a variable of the host's that has the name of a hook, such as
 * `accept` or `mcount`. The loader binds such references to this library's code, before any of that code has
 * run. data_symbols_rebind() binds them as they would be without this library. */
#include "lib/base/sys.h"
#include "lib/loader/dynamic.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static bool is_variable(const void *address)
{
	const ElfW(Sym) *entry = NULL;
	Dl_info info;

	return address && dladdr1(address, &info, (void **)&entry, RTLD_DL_SYMENT) && entry &&
	       ELF64_ST_TYPE(entry->st_info) == STT_OBJECT;
}

static bool names_variable(const char *name)
{
	return is_variable(next_look_up(RTLD_NEXT, name));
}

/* Writes to an object's data. A RELRO page is made writable for that, and read-only again afterwards. */
static void overwrite(const struct image *image, uintptr_t address, const void *bytes, size_t size)
{
	const ElfW(Phdr) *relro = image_segment(image, PT_GNU_RELRO, 0, address);
	uintptr_t page = getauxval(AT_PAGESZ), start = address & -page;
	uintptr_t end = relro ? (image->bias + relro->p_vaddr + relro->p_memsz) & -page : start;

	if (!image_segment(image, PT_LOAD, PF_W, address) ||
	    SYS(mprotect, start, end - start, PROT_READ | PROT_WRITE) < 0)
		return;
	memcpy((void *)address, bytes, size);
	SYS(mprotect, start, end - start, PROT_READ);
}

struct search {
	struct image image, own;
	bool has_found;
};

/* A reference has no type if its object was linked without the definition. Every object has weak references
 * of that sort, but those are to functions. */
static bool may_be_to_variable(const ElfW(Sym) * symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ||
	       symbol->st_info == ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE);
}

static void rebind(const struct import *import, void *argument)
{
	struct search *search = argument;
	uintptr_t address = search->image.bias + import->relocation->r_offset;
	uintptr_t addend = (uintptr_t)import->relocation->r_addend;

	if (!may_be_to_variable(import->symbol) ||
	    !(import->is_copy ? exports_include(import->name)
			      : image_readable(&search->own, *(const uintptr_t *)address - addend)))
		return;

	const void *variable = next_look_up(RTLD_NEXT, import->name);
	uintptr_t value = (uintptr_t)variable + addend;

	if (!is_variable(variable))
		return;
	if (import->is_copy)
		overwrite(&search->image, address, variable, import->symbol->st_size);
	else
		overwrite(&search->image, address, &value, sizeof(value));
	search->has_found = true;
}

static int visit_object(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct search *search = argument;

	(void)size;
	search->image = image_of(info);
	if (search->image.bias != search->own.bias)
		dynamic_visit_imports(&search->image, false, rebind, search);
	return 0;
}

void data_symbols_rebind(void)
{
	struct search search = { .own = exports_own_image() };

	dl_iterate_phdr(visit_object, &search);
	if (search.has_found)
		exports_withdraw_if(names_variable); /* so that plugins find the variable too */
}
