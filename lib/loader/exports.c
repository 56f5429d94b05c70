/* exports.c - reads and edits this library's own dynamic symbol table. */
#include "lib/loader/exports.h"

#include "lib/base/sys.h"
#include "lib/loader/dynamic.h"
#include "lib/loader/objects.h"
#include "lib/process/next.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

struct image exports_own_image(void)
{
	extern const ElfW(Ehdr) __ehdr_start HIDDEN;
	uintptr_t base = (uintptr_t)&__ehdr_start;

	return (struct image){ base, (const void *)(base + __ehdr_start.e_phoff), __ehdr_start.e_phnum };
}

bool exports_include(const char *name)
{
	struct image image = exports_own_image();
	struct symbol_table table = dynamic_symbols(&image);

	for (size_t i = 1; i < table.count; i++)
		if (table.entries[i].st_shndx != SHN_UNDEF &&
		    !strcmp(table.names + table.entries[i].st_name, name))
			return true;
	return false;
}

/* dlsym() may return a PLT stub in an executable that merely takes the function's address. Its symbol is
 * undefined. */
bool exports_are_preempted(const char *name)
{
	void *found = next_look_up(RTLD_DEFAULT, name);
	const ElfW(Sym) *entry = NULL;
	Dl_info info;

	return found && !range_holds(&objects_own, (uintptr_t)found) &&
	       dladdr1(found, &info, (void **)&entry, RTLD_DL_SYMENT) && entry &&
	       entry->st_shndx != SHN_UNDEF;
}

/* A hook is withdrawn by making its symbol local, since the loader passes over local symbols. The table can
 * be made writable because its segment holds no code (-z separate-code). */
void exports_withdraw_if(bool (*unwanted)(const char *name))
{
	struct image image = exports_own_image();
	uintptr_t base = image.bias;
	struct symbol_table table = dynamic_symbols(&image);
	size_t size = (uintptr_t)(table.entries + table.count) - base;

	if (!table.count || image_segment(&image, PT_LOAD, PF_X, base) ||
	    SYS(mprotect, base, size, PROT_READ | PROT_WRITE) < 0)
		return;
	for (size_t i = 1; i < table.count; i++)
		if (table.entries[i].st_shndx != SHN_UNDEF &&
		    unwanted(table.names + table.entries[i].st_name))
			table.entries[i].st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
	SYS(mprotect, base, size, PROT_READ);
}

static const char *const *listed_names;
static size_t listed_count;

static bool is_listed(const char *name)
{
	for (size_t i = 0; i < listed_count; i++)
		if (!strcmp(listed_names[i], name))
			return true;
	return false;
}

void exports_withdraw(const char *const *names, size_t count)
{
	listed_names = names;
	listed_count = count;
	exports_withdraw_if(is_listed);
}
