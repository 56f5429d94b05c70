#include "analyse/base/strings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/libiberty.h"

struct pooled_string {
	uint64_t key; /* the text's hash or, if other texts have taken that, the next free number */
	char *text;
};

struct strings {
	TABLE(struct pooled_string) table;
};

struct strings *strings_create(void)
{
	return allocate(1, sizeof(struct strings));
}

void strings_destroy(struct strings *pool)
{
	if (!pool)
		return;
	for (uint32_t i = 0; i < pool->table.count; i++)
		free(pool->table.items[i].text);
	table_free(&pool->table);
	free(pool);
}

const char *strings_intern(struct strings *pool, const char *text)
{
	if (!text)
		return NULL;
	for (struct pooled_string wanted = { .key = hash_bytes(text, strlen(text)) };; wanted.key++) {
		struct pooled_string *found = table_entry(&pool->table, &wanted, sizeof(wanted.key));

		if (!found->text)
			return found->text = xstrdup(text);
		if (!strcmp(found->text, text))
			return found->text;
	}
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

const char *path_short(const char *path)
{
	const char *start = path_base(path);

	if (start > path && (!strcmp(start, "__init__.py") || !strcmp(start, "__main__.py")))
		for (start--; start > path && start[-1] != '/';)
			start--;
	return start;
}
