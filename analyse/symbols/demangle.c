#include "analyse/symbols/demangle.h"

#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/libiberty.h"

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_$."

/* gfortran writes __module_MOD_name, with the programmer's names in lower case. */
static char *demangle_fortran(const char *word)
{
	const char *mark = string_starts(word, "__") ? strstr(word + 2, "_MOD_") : NULL;

	if (!mark || word[2] < 'a' || word[2] > 'z' || !mark[strlen("_MOD_")])
		return NULL;
	return xasprintf("%.*s::%s", (int)(mark - word - 2), word + 2, mark + strlen("_MOD_"));
}

/* Returns NULL, or a string for free(). */
static char *demangle_word(const char *word, enum name_style style)
{
	if (word[0] != '_')
		return NULL;
	if (style == NAMES_CXXFILT)
		return cplus_demangle(word, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE);

	/* With its limit on recursion, libiberty refuses any name of over 1024 bytes, and templates make
	 * longer ones. Without it, stack use grows with the name's length; this length needs under 4 MiB. */
	enum { LONGEST_UNLIMITED = 16384 };
	int limit = word[1] == 'Z' && strlen(word) <= LONGEST_UNLIMITED ? DMGL_NO_RECURSE_LIMIT : 0;
	return cplus_demangle(word, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | limit) ?: demangle_fortran(word);
}

const char *demangle(const char *text, enum name_style style, struct strings *strings)
{
	ARRAY(char) result = { 0 };

	if (style == NAMES_MANGLED || !strchr(text, '_'))
		return strings_intern(strings, text);
	while (*text) {
		size_t length = strspn(text, WORD) ?: strcspn(text, WORD), end = result.count;
		char *word = xstrndup(text, length), *plain = demangle_word(word, style);

		array_extend(&result, end + strlen(plain ?: word));
		memcpy(result.items + end, plain ?: word, result.count - end);
		free(plain);
		free(word);
		text += length;
	}
	*array_push(&result) = '\0';
	const char *name = strings_intern(strings, result.items);
	array_free(&result);
	return name;
}

/* Returns where the text goes on after ".clone" or ".clone.N", or NULL if it starts with neither. */
static const char *after_clone_suffix(const char *text)
{
	static const char *const clones[] = { ".cold",     ".part",       ".isra", ".constprop",  ".clone",
					      ".lto_priv", ".localalias", ".llvm", ".specialized" };

	for (size_t i = 0; i < LENGTH(clones); i++)
		if (string_starts(text, clones[i])) {
			text += strlen(clones[i]);
			while (*text == '.' && strspn(text + 1, DIGITS))
				text += 1 + strspn(text + 1, DIGITS);
			return text;
		}
	return NULL;
}

const char *without_clone_suffix(const char *symbol, struct strings *strings)
{
	for (const char *dot = symbol; *dot && (dot = strchr(dot + 1, '.'));) {
		const char *rest = dot;

		for (const char *next; *rest && (next = after_clone_suffix(rest));)
			rest = next;
		if (!*rest)
			return strings_format(strings, "%.*s", (int)(dot - symbol), symbol);
		if (rest > dot)
			dot = rest - 1;
	}
	return symbol;
}
