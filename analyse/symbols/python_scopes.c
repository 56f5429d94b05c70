/* python_scopes.c - finds the statements `def` and `class` and how far each reaches. That takes only the
 * logical lines and their indentation, and so a reading of strings, comments and brackets. */
#include "analyse/symbols/python_scopes.h"

#include <string.h>

#include "analyse/symbols/source_text.h"

#define BLANKS " \t\f"

enum { TAB_WIDTH = 8 };

/* Scope 0 is the module. */
struct scope {
	const char *name, *qualified;
	const char *prefix; /* of the names that are defined directly in it */
	uint32_t outer;
	size_t indent;
	uint32_t body; /* the first line that has more than its decorators and its header */
};

struct outline {
	struct strings *strings;
	ARRAY(struct scope) scopes;
	uint32_t *line_scopes; /* by line, from 1: the innermost scope */
};

/* What a physical line leaves open. */
struct lexer {
	char quote[4]; /* one or three quotation marks, or "" */
	unsigned brackets;
	bool is_continued;
	char last; /* the last character that is no blank and in no comment */
};

static void scan_line(struct lexer *lexer, const char *at)
{
	lexer->is_continued = false;
	for (; *at && (*at != '#' || *lexer->quote); at++) {
		if (!strchr(BLANKS, *at))
			lexer->last = *at;
		if (*at == '\\') {
			lexer->is_continued = !at[1];
			at += !lexer->is_continued;
		} else if (*lexer->quote) {
			if (string_starts(at, lexer->quote)) {
				at += strlen(lexer->quote) - 1;
				*lexer->quote = '\0';
			}
		} else if (*at == '"' || *at == '\'') {
			size_t length = at[1] == *at && at[2] == *at ? 3 : 1;

			*(char *)mempcpy(lexer->quote, at, length) = '\0';
			at += length - 1;
		} else if (strchr("([{", *at)) {
			lexer->brackets++;
		} else if (strchr(")]}", *at) && lexer->brackets) {
			lexer->brackets--;
		}
	}
	if (strlen(lexer->quote) == 1 && !lexer->is_continued)
		*lexer->quote = '\0';
}

static bool is_between_statements(const struct lexer *lexer)
{
	return !*lexer->quote && !lexer->brackets && !lexer->is_continued;
}

static size_t indent_of(const char *line)
{
	size_t width = 0;

	for (; *line && strchr(BLANKS, *line); line++)
		width = *line == '\f' ? 0 : *line == '\t' ? (width / TAB_WIDTH + 1) * TAB_WIDTH : width + 1;
	return width;
}

/* Returns what follows the keyword and its blanks, or NULL if the text does not start with those. */
static const char *after_keyword(const char *text, const char *keyword)
{
	size_t length = strlen(keyword),
	       blanks = string_starts(text, keyword) ? strspn(text + length, BLANKS) : 0;

	return blanks ? text + length + blanks : NULL;
}

/* Returns the scope that the statement opens, or else `outer`. */
static uint32_t open_scope(struct outline *outline, uint32_t outer, const char *statement, size_t indent)
{
	const char *function = after_keyword(after_keyword(statement, "async") ?: statement, "def");
	const char *name = function ?: after_keyword(statement, "class");
	struct strings *strings = outline->strings;

	if (!name)
		return outer;
	name = strings_format(strings, "%.*s", (int)strcspn(name, BLANKS "(:\\"), name);
	const char *qualified = strings_format(strings, "%s%s", outline->scopes.items[outer].prefix, name);
	*array_push(&outline->scopes) = (struct scope){
		name,  qualified, strings_format(strings, "%s%s", qualified, function ? ".<locals>." : "."),
		outer, indent,    0
	};
	return outline->scopes.count - 1;
}

/* A function's first line is that of its first decorator. */
static void outline_read(struct outline *outline, const struct source_text *text)
{
	struct lexer lexer = { 0 };
	uint32_t scope = 0, decorators = 0;

	outline->line_scopes = allocate((size_t)text->lines.count + 1, sizeof(uint32_t));
	*array_push(&outline->scopes) = (struct scope){ .prefix = "", .body = 1 };
	for (uint32_t number = 1; number <= text->lines.count; number++) {
		const char *line = text->lines.items[number - 1], *statement = line + strspn(line, BLANKS);

		if (is_between_statements(&lexer) && *statement && *statement != '#') {
			outline->scopes.items[scope].body = outline->scopes.items[scope].body ?: number;
			while (scope && indent_of(line) <= outline->scopes.items[scope].indent)
				scope = outline->scopes.items[scope].outer;
			scope = open_scope(outline, scope, statement, indent_of(line));
			for (; decorators && *statement != '@' && decorators < number; decorators++)
				outline->line_scopes[decorators] = scope;
			decorators = *statement == '@' ? decorators ?: number : 0;
		}
		outline->line_scopes[number] = scope;
		scan_line(&lexer, line);
		/* A header that does not end in its colon has the body on the same line. */
		if (!outline->scopes.items[scope].body && is_between_statements(&lexer) && lexer.last != ':')
			outline->scopes.items[scope].body = number;
	}
}

/* Returns NULL if the source has no such function at that line. A lambda or a comprehension belongs to the
 * scope around it; one in a header is taken for a default value or a decorator's argument. */
static const char *qualified_name(const struct outline *outline, const struct frame *frame)
{
	const struct scope *scopes = outline->scopes.items,
			   *scope = &scopes[outline->line_scopes[frame->line]];

	if (*frame->name == '<') {
		if (scope->body > frame->line)
			scope = &scopes[scope->outer];
		return strings_format(outline->strings, "%s%s", scope->prefix, frame->name);
	}
	/* The header of an inner function is run by the outer one. */
	if (scope->name != frame->name)
		scope = &scopes[scope->outer];
	return scope->name == frame->name ? scope->qualified : NULL;
}

/* Returns NULL, or a phrase that says why the file cannot be used. */
static const char *qualify_in_file(struct profile *profile, const uint32_t *indices, uint32_t count)
{
	struct frame *frames = profile->frames.items;
	const char *path = frames[indices[0]].source;
	struct outline outline = { .strings = profile->strings };
	struct source_text text;
	const char *problem = source_text_load(&text, path, frames[indices[count - 1]].line, profile, NULL);

	if (!problem)
		outline_read(&outline, &text);
	for (uint32_t i = 0; !problem && i < count; i++) {
		struct frame *frame = &frames[indices[i]];

		frame->name = qualified_name(&outline, frame) ?: frame->name;
		frame->resolved = true;
	}
	free(outline.line_scopes);
	array_free(&outline.scopes);
	source_text_free(&text);
	return problem;
}

static int compare_places(const void *left, const void *right, void *context)
{
	const struct frame *frames = context, *a = &frames[*(const uint32_t *)left],
			   *b = &frames[*(const uint32_t *)right];

	return strcmp(a->source, b->source) ?: COMPARE(a->line, b->line);
}

void python_scopes_qualify(struct profile *profile)
{
	const struct frame *frames = profile->frames.items;
	ARRAY(uint32_t) wanted = { 0 };
	const char *first_problem = NULL;
	uint32_t problems = 0;

	for (uint32_t i = 1; i < profile->frames.count; i++)
		if (frames[i].kind == FRAME_PYTHON && !frames[i].resolved && frames[i].name &&
		    frames[i].source && *frames[i].source == '/' && strcmp(frames[i].name, "<module>") != 0)
			*array_push(&wanted) = i;
	array_sort(&wanted, compare_places, frames);
	for (uint32_t first = 0, next = 0; first < wanted.count; first = next) {
		const char *path = frames[wanted.items[first]].source;

		while (next < wanted.count && frames[wanted.items[next]].source == path)
			next++;
		const char *problem = qualify_in_file(profile, wanted.items + first, next - first);
		if (problem && !problems++)
			first_problem = strings_format(profile->strings, "%s %s", path, problem);
	}
	if (problems)
		profile_warn_locally(profile,
				     "Before Python 3.11 a method gets its class's name from the source, but "
				     "%s%s; functions of one name in such a file are one row.",
				     first_problem,
				     problems > 1 ? strings_format(profile->strings,
								   ", and %u more files cannot be used",
								   problems - 1)
						  : "");
	array_free(&wanted);
}
