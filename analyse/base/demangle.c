#include "analyse/base/demangle.h"

#include <setjmp.h>
#include <string.h>

#include "analyse/base/array.h"
#include "analyse/base/libiberty.h"
#include "analyse/base/old_demangler.h"

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_$."

/* With its limit on recursion, libiberty refuses any symbol of over 1024 bytes, and templates make longer
 * ones. So that limit is lifted, and this one takes its place. The demangler's use of the stack grows with
 * the length, and stays under 4 MiB here. */
enum { LONGEST_SYMBOL = 16384 };

/* Back-references can double a name's length with every few bytes of its symbol. */
enum { LONGEST_NAME = 1 << 20 };

struct name_buffer {
	ARRAY(char) text;
	jmp_buf too_long;
};

static void append(struct name_buffer *name, const char *piece, size_t length)
{
	size_t end = name->text.count;

	array_extend(&name->text, end + length);
	memcpy(name->text.items + end, piece, length);
}

static void append_piece(const char *piece, size_t length, void *context)
{
	struct name_buffer *name = context;

	/* The callback cannot return a failure. A jump leaks nothing, since these demanglers keep their state
	 * on the stack. */
	if (name->text.count + length > LONGEST_NAME)
		longjmp(name->too_long, 1);
	append(name, piece, length);
}

static bool append_with(int (*demangler)(const char *, int, demangle_callbackref, void *),
			struct name_buffer *name, const char *word, int flags)
{
	const volatile uint32_t start = name->text.count;

	if (setjmp(name->too_long) == 0) {
		if (demangler(word, flags, append_piece, name))
			return true;
	}
	name->text.count = start;
	return false;
}

/* gfortran writes __module_MOD_name, with the programmer's names in lower case. */
static bool append_fortran(struct name_buffer *name, const char *word)
{
	const char *mark = string_starts(word, "__") ? strstr(word + 2, "_MOD_") : NULL;

	if (!mark || word[2] < 'a' || word[2] > 'z' || !mark[strlen("_MOD_")])
		return false;
	append(name, word + 2, (size_t)(mark - word - 2));
	append(name, "::", 2);
	append(name, mark + strlen("_MOD_"), strlen(mark + strlen("_MOD_")));
	return true;
}

/* For binutils before 2.34. Its rust_demangle() reads the symbol as C++ first, into a string of any length,
 * so it is called only once that name has turned out to be short enough. */
static bool append_with_old_libiberty(struct name_buffer *name, const char *word, int flags)
{
	const uint32_t start = name->text.count;

	if (!old_demangler_can_take(word, flags) ||
	    !append_with(cplus_demangle_v3_callback, name, word, flags))
		return false;
	char *rust = strstr(word, "17h") ? rust_demangle(word, flags) : NULL; /* "17h" starts the hash */
	if (rust) {
		name->text.count = start;
		append(name, rust, strlen(rust));
		free(rust);
	}
	return true;
}

static bool append_with_libiberty(struct name_buffer *name, const char *word, bool readable)
{
	const int flags = DMGL_PARAMS | DMGL_ANSI | (readable ? 0 : DMGL_VERBOSE);
	const int limit = readable ? DMGL_NO_RECURSE_LIMIT : 0;
	const bool fits = strlen(word) <= LONGEST_SYMBOL;

	if (!rust_demangle_callback)
		return fits && append_with_old_libiberty(name, word, flags | limit);
	/* Rust is tried first, since symbols in its older mangling are valid C++ too. */
	return append_with(rust_demangle_callback, name, word, flags) ||
	       (fits && append_with(cplus_demangle_v3_callback, name, word, flags | limit));
}

static bool append_demangled(struct name_buffer *name, const char *word, enum name_style style)
{
	const bool readable = style == NAMES_READABLE;

	return word[0] == '_' &&
	       (append_with_libiberty(name, word, readable) || (readable && append_fortran(name, word)));
}

const char *demangle(const char *text, enum name_style style, struct strings *strings)
{
	struct name_buffer name = { 0 };

	if (style == NAMES_MANGLED || !strchr(text, '_'))
		return strings_intern(strings, text);
	while (*text) {
		size_t length = strspn(text, WORD) ?: strcspn(text, WORD);
		char *word = xstrndup(text, length);

		if (!append_demangled(&name, word, style))
			append(&name, word, length);
		free(word);
		text += length;
	}
	append(&name, "", 1);
	const char *result = strings_intern(strings, name.text.items);
	array_free(&name.text);
	return result;
}

/* Returns where the text goes on after ".clone" or ".clone.N", or NULL if it starts with neither. */
static const char *after_clone_suffix(const char *text)
{
	static const char *const clones[] = { ".cold",        ".part",       ".isra",
					      ".constprop",   ".clone",      ".lto_priv",
					      ".localalias",  ".llvm",       ".specialized",
					      "._omp_fn",     "._omp_cpyfn", ".omp_outlined_debug__",
					      ".omp_outlined" };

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
