#include "analyse/base/strings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/libiberty.h"

struct strings {
	htab_t table;
};

/* libiberty's htab_hash_string() takes a byte at a time, which is slow for long C++ names. */
static hashval_t hash_text(const void *text)
{
	return (hashval_t)hash_bytes(text, strlen(text));
}

struct strings *strings_create(void)
{
	struct strings *pool = allocate(1, sizeof(*pool));

	pool->table = htab_create_alloc(1024, hash_text, htab_eq_string, free, xcalloc, free);
	return pool;
}

void strings_destroy(struct strings *pool)
{
	if (pool)
		htab_delete(pool->table);
	free(pool);
}

const char *strings_intern(struct strings *pool, const char *text)
{
	if (!text)
		return NULL;
	void **slot = htab_find_slot(pool->table, text, INSERT);
	if (!*slot)
		*slot = xstrdup(text);
	return *slot;
}

const char *strings_format(struct strings *pool, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	const char *interned = strings_intern(pool, text);
	free(text);
	return interned;
}

int string_compare(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : a ? 1 : -1;
}

bool string_starts(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

bool string_starts_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !string_starts(text, *prefixes))
		prefixes++;
	return *prefixes;
}

bool string_ends(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
