/* count-names.c - with an argument, compares glob_matches() with fnmatch(). Otherwise prints the qualified
 * name of each symbol on standard input, or -. */
#include "lib/base/glob.h"
#include "lib/modes/calls/count_names.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static void make_word(char *word, size_t size, const char *const *parts, size_t part_count)
{
	static uint64_t serial;
	struct text text = text_start(word, size);

	for (uint64_t length = hash_mix(++serial) % 6; length--;)
		text_add(&text, parts[hash_mix(++serial) % part_count]);
}

static int compare_globs(void)
{
	static const char *const wild[] = { "a",    "b",     "_",    "*",    "*",   "?",   "[a-c]",
					    "[!a]", "[^b_]", "[]a]", "[a-]", "\\*", "\\[", "]" };
	static const char *const tame[] = { "a", "a", "b", "c", "_", "*", "[", "]", "-" };
	unsigned matches = 0;

	for (int i = 0; i < 200000; i++) {
		char pattern[64], name[16];

		make_word(pattern, sizeof(pattern), wild, COUNT(wild));
		make_word(name, sizeof(name), tame, COUNT(tame));
		if (glob_matches(pattern, name) != (fnmatch(pattern, name, 0) == 0)) {
			printf("%s and %s\n", pattern, name);
			return 1;
		}
		matches += glob_matches(pattern, name);
	}
	return matches < 10000 || !glob_matches("operator[]", "operator[]");
}

int main(int argc, char **argv)
{
	static char line[1 << 16], name[512];

	(void)argv;
	if (argc > 1)
		return compare_globs();
	while (fgets(line, sizeof(line), stdin)) {
		struct text text = TEXT_IN(name);

		line[strcspn(line, "\n")] = '\0';
		puts(count_qualified_name(line, &text) ? name : "-");
	}
	return 0;
}
