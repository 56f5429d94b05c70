/* namesakes.c - looks for signs that a definition outside glibc passes its calls on to glibc's. Without such
 * a sign it is left alone: a missed hook costs some figures, but a wrong one harms the host. */
#include "lib/loader/namesakes.h"

#include "lib/loader/dynamic.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_OF_WRAPPER = 2 };

struct search {
	const struct link_map *object;
	const char *name;
	bool is_preloaded, imports_dlsym, imports_alias, is_wrapper;
};

static bool starts_with_any(const char *text, const char *const *starts)
{
	while (*starts && !text_starts_with(text, *starts))
		starts++;
	return *starts;
}

/* A wrapper can reach libc through an alias, such as __open() or __libc_free(), or through dlsym(). */
static void note_import(const struct import *import, void *argument)
{
	struct search *search = argument;

	search->imports_dlsym |= !strcmp(import->name, "dlsym") || !strcmp(import->name, "dlvsym");
	search->imports_alias |= import->symbol->st_shndx == SHN_UNDEF &&
				 text_starts_with(import->name, "__") &&
				 text_ends_with(import->name, search->name);
}

static bool is_of_name(char c)
{
	return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/* Whether the object has the name as a string, outside its table of symbols, which it would need for dlsym().
 * The linker may have merged it into the end of a longer name. The end of a sentence does not count. */
static bool spells(const struct image *image, const char *name)
{
	struct symbol_table table = dynamic_symbols(image);

	for (const ElfW(Phdr) *s = image->segments; s < image->segments + image->segment_count; s++) {
		const char *start = (const char *)(image->bias + s->p_vaddr), *end = start + s->p_filesz;

		if (s->p_type != PT_LOAD || !(s->p_flags & PF_R))
			continue;
		for (const char *at = start; (at = memmem(at, (size_t)(end - at), name, strlen(name) + 1));
		     at++) {
			const char *word = at;

			while (word > start && is_of_name(word[-1]))
				word--;
			if ((size_t)(at - table.names) >= table.names_size &&
			    (word == start || word[-1] != ' '))
				return true;
		}
	}
	return false;
}

/* A library that is made to stand in front of libc has several of its names, or little else. Another may use
 * dlsym() for its plugins, or be preloaded only to be found. */
static bool is_about_libc(const struct image *image)
{
	struct symbol_table table = dynamic_symbols(image);
	const struct link_map *libc = lookup_libc();
	size_t shared = 0, others = 0;

	for (const ElfW(Sym) *s = table.entries; s < table.entries + table.count && shared < NAMES_OF_WRAPPER;
	     s++) {
		const char *name = table.names + s->st_name;

		if (s->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(s->st_info) == STT_OBJECT || !*name)
			continue;
		if (lookup_in(libc, name).is_function)
			shared++;
		else if (*name != '_' || name[1] == 'Z') /* the linker adds names such as _init and _end */
			others++;
	}
	return shared >= NAMES_OF_WRAPPER || shared > others;
}

/* Nobody calls a function sigprocmask by chance. */
static bool is_everyday_word(const char *name)
{
	static const char *const words[] = { "abort",  "accept", "close",  "creat",   "daemon",
					     "dup",    "free",   "kill",   "open",    "pipe",
					     "signal", "socket", "system", "getline", "read",
					     "rewind", "splice", "sync",   "write" };

	for (size_t i = 0; i < COUNT(words); i++)
		if (!strcmp(name, words[i]))
			return true;
	return false;
}

static int examine(struct dl_phdr_info *info, size_t size, void *argument)
{
	struct search *search = argument;
	struct image image = image_of(info);

	(void)size;
	if (!image_segment(&image, PT_DYNAMIC, 0, (uintptr_t)search->object->l_ld))
		return 0;
	dynamic_visit_imports(&image, true, note_import, search);
	search->is_wrapper = (!is_everyday_word(search->name) || is_about_libc(&image)) &&
			     (search->is_preloaded || search->imports_alias ||
			      (search->imports_dlsym && spells(&image, search->name)));
	return 1;
}

bool namesakes_is_glibc(const char *path)
{
	static const char *const files[] = { "libc.so",    "libpthread.so", "librt.so",
					     "libutil.so", "libdl.so",      NULL };

	return starts_with_any(text_base_name(path), files);
}

bool namesakes_is_the_usual(const char *name, const struct link_map *object)
{
	static const char *const reserved[] = { "_", "pthread_", "posix_", NULL };
	const char *file = text_base_name(object->l_name), *preloaded = getenv("LD_PRELOAD");
	struct search search = { object, name,
				 .is_preloaded = *file && preloaded && strstr(preloaded, file) };

	/* An allocator replaces functions such as valloc() and mmap() without wrapping them. */
	if (namesakes_is_glibc(file) || starts_with_any(name, reserved) ||
	    object == lookup_next("malloc").object)
		return true;
	dl_iterate_phdr(examine, &search);
	return search.is_wrapper;
}

void namesakes_add(struct text *list, const char *name, const struct link_map *object)
{
	text_format(list, "%s%s from %s", list->length ? ", " : "", name,
		    *object->l_name ? text_base_name(object->l_name) : "the executable");
}

void namesakes_report(const struct text *list, const char *mode)
{
	if (list->length)
		log_message(
			mode ? LEVEL_WARNING : LEVEL_DEBUG,
			"%s passes over what has the name of a function of libc but seems to be another: %s",
			mode ?: "ipp", list->data);
}
