#include "analyse/read/import/perf_syntax.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"
#define BLANKS " \t"
#define INLINED " (inlined)"

enum {
	MAX_WORDS = 16,
	MAX_COMMAND_LENGTH = 15, /* the kernel's limit for a thread's name */
	ADDRESS_COLUMNS = 16,
};

/* True if the word, which ends at a blank, has only these characters and at least one digit. */
static bool is_made_of(const char *word, const char *characters)
{
	size_t length = strcspn(word, BLANKS);

	return strspn(word, characters) == length && strcspn(word, DIGITS) < length;
}

static bool is_thread(const char *word)
{
	return is_made_of(word, DIGITS "/-");
}

static bool is_cpu(const char *word)
{
	return *word == '[' && is_made_of(word, DIGITS "[]-");
}

/* +misc prints a letter for each flag, such as K for the kernel and U for user space. */
static bool is_misc(const char *word)
{
	return strspn(word, "KUHGgMESp") == strcspn(word, BLANKS);
}

static bool is_time(const char *word)
{
	return is_made_of(word, DIGITS ".:") && word[strcspn(word, BLANKS) - 1] == ':';
}

/* The fields of +insnlen and +insn. */
static bool is_instruction(const char *word)
{
	return string_starts(word, "ilen: ") || string_starts(word, "insn: ");
}

static bool is_event(const char *word)
{
	return isalpha((unsigned char)*word) && !is_instruction(word) &&
	       (word[strcspn(word, BLANKS) - 1] == ':' || string_starts(word, PERF_RECORD_PREFIX));
}

static void take_thread(const char *word, struct perf_header *header)
{
	char *slash;
	int64_t first = strtoll(word, &slash, 10), pid = *slash == '/' ? first : ABSENT,
		tid = *slash == '/' ? strtoll(slash + 1, NULL, 10) : first;

	header->pid = pid < 0 ? ABSENT : pid;
	header->tid = tid < 0 ? ABSENT : tid;
}

/* A command may hold blanks and numbers, so the fields are taken backwards from words[event]. */
static bool take_fields(char *const *words, unsigned event, struct perf_header *header)
{
	unsigned at = event - 1;
	const char *period = NULL;

	if (at > 1 && is_made_of(words[at], DIGITS) &&
	    (is_time(words[at - 1]) || is_cpu(words[at - 1]) || is_thread(words[at - 1]) ||
	     (is_misc(words[at - 1]) && (is_cpu(words[at - 2]) || is_thread(words[at - 2])))))
		period = words[at--];
	bool has_time = at && is_time(words[at]);
	at -= has_time;
	at -= at && is_misc(words[at]);
	at -= at && is_cpu(words[at]);
	/* Without a command, the line could be a frame whose symbol has a colon. It takes more than a number
	 * and a colon to make a header of that, or of a line of source code. */
	if (!is_thread(words[at]) || ((!at || perf_is_code_line(words[0])) && !has_time && !period))
		return false;
	char *command_end = at ? words[at - 1] + strcspn(words[at - 1], BLANKS) : NULL;
	/* A thread's name may begin with the sign of a comment. A comment is taken for a header only if its
	 * start is short enough to be such a name. */
	if (at && *words[0] == '#' && command_end - words[0] > MAX_COMMAND_LENGTH)
		return false;
	*header = (struct perf_header){ .command = at ? words[0] : NULL,
					.event = words[event],
					.period = 1,
					.has_period = period != NULL };
	take_thread(words[at], header);
	if (period && !digits_take(&period, 10, &header->period))
		header->period = UINT64_MAX;
	if (command_end)
		*command_end = '\0';
	header->rest = header->event + strcspn(header->event, BLANKS);
	if (*header->rest)
		*header->rest++ = '\0';
	return true;
}

bool perf_parse_header(char *line, struct perf_header *header)
{
	char *words[MAX_WORDS];

	/* A record of perf's own, such as the end of a round, belongs to no thread. */
	if (string_starts(line, PERF_RECORD_PREFIX) && !strpbrk(line, BLANKS)) {
		*header = (struct perf_header){ .event = line, .rest = line + strlen(line) };
		return true;
	}
	for (unsigned count = 0; *line && count < MAX_WORDS; count++) {
		words[count] = line;
		if (count >= 2 && is_event(line) && take_fields(words, count, header))
			return true;
		line += strcspn(line, BLANKS);
		line += strspn(line, BLANKS);
	}
	return false;
}

/* Returns the parenthesis that opens the (OBJECT) at the end of the line, or NULL. */
static char *find_object(char *line)
{
	size_t open = 0;

	if (!string_ends(line, ")"))
		return NULL;
	for (char *at = line + strlen(line); --at > line;) {
		open += *at == ')';
		if (*at == '(' && --open == 0)
			return at[-1] == ' ' ? at : NULL;
	}
	return NULL;
}

static const char *unless_unknown(const char *text, struct strings *strings)
{
	return *text && strcmp(text, "[unknown]") != 0 ? strings_intern(strings, text) : NULL;
}

/* Takes the address and the symbol, which ends at `end`. */
static bool take_symbol(char *line, char *end, struct strings *strings, struct perf_frame *frame)
{
	const char *at = line + strspn(line, BLANKS);

	*frame = (struct perf_frame){ 0 };
	if (!digits_take(&at, 16, &frame->address) || *at != ' ')
		return false;
	*end = '\0';
	char *symbol = line + (at - line) + strspn(at, " "), *plus = strrchr(symbol, '+');
	if (plus && string_starts(plus, "+0x") && !plus[3 + strspn(plus + 3, HEX_DIGITS)])
		*plus = '\0';
	frame->function.name = unless_unknown(symbol, strings);
	return true;
}

bool perf_parse_frame(char *line, struct strings *strings, struct perf_frame *frame)
{
	char *object = find_object(line);

	if (!object || !take_symbol(line, object - 1, strings, frame))
		return false;
	object[strlen(object) - 1] = '\0';
	frame->is_inlined = !strcmp(++object, "inlined");
	frame->path = frame->is_inlined ? NULL : unless_unknown(object, strings);
	return true;
}

bool perf_parse_bare_frame(char *line, struct strings *strings, struct perf_frame *frame)
{
	if (!take_symbol(line, line + strlen(line), strings, frame))
		return false;
	frame->lacks_object = true;
	return true;
}

/* True if the text starts with an address that is aligned to the right of its columns, between blanks. */
static bool is_address_field(const char *text)
{
	size_t blanks = 0;

	while (blanks <= ADDRESS_COLUMNS && text[blanks] == ' ')
		blanks++;
	return blanks && blanks <= ADDRESS_COLUMNS &&
	       blanks + strspn(text + blanks, HEX_DIGITS) == ADDRESS_COLUMNS + 1 &&
	       text[ADDRESS_COLUMNS + 1] == ' ';
}

/* Returns the start of the fields of +insn and +insnlen, which end a sample's last line, or NULL. */
static char *find_instruction(char *line)
{
	return strstr(line, " ilen: ") ?: strstr(line, " insn: ");
}

/* Fields such as +addr, which has a symbol too, come before the frame. */
bool perf_parse_header_frame(char *rest, struct strings *strings, struct perf_frame *frame)
{
	char *instruction = find_instruction(rest), *start = rest;

	if (instruction)
		*instruction = '\0';
	for (char *at = rest; *at; at++)
		if (is_address_field(at))
			start = at;
	return perf_parse_frame(start, strings, frame);
}

/* Where perf finds no line, it prints "??:0", ":0" or OBJECT[ADDRESS]. */
bool perf_parse_source_line(char *line, struct strings *strings, struct perf_frame *frame)
{
	bool is_inlined = string_ends(line, INLINED);
	char *end = find_instruction(line) ?: line + strlen(line) - (is_inlined ? strlen(INLINED) : 0);
	bool is_address = end > line && end[-1] == ']';
	char *mark = memrchr(line, is_address ? '[' : ':', (size_t)(end - line));
	uint64_t number;

	if (!mark || is_inlined != frame->lacks_object)
		return false;
	const char *at = mark + 1;
	if (!digits_take(&at, is_address ? 16 : 10, &number) || at != end - is_address)
		return false;
	frame->is_inlined |= is_inlined;
	frame->lacks_object = false;
	*mark = '\0';
	if (!is_address && number && number <= UINT32_MAX && *line && strcmp(line, "??") != 0) {
		frame->function.source = strings_intern(strings, line);
		frame->function.line = (uint32_t)number;
	}
	return true;
}

bool perf_is_code_line(const char *line)
{
	return (*line == '|' && isdigit((unsigned char)line[1])) || is_instruction(line);
}
