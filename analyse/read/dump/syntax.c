/* syntax.c - a hand-written parser for the header and node lines of a dump. */
#include "analyse/read/dump/syntax.h"

#include <string.h>

#include "analyse/model/records.h"

/* A position in a line. The first failure sets `expected`, after which no step consumes anything, so the
 * parser needs to test for failure only once, in finish_line(). */
struct line_cursor {
	char *at;
	unsigned base;
	const char *expected;
};

static inline bool accept(struct line_cursor *c, const char *word)
{
	size_t length = 0;

	for (; word[length]; length++)
		if (c->at[length] != word[length])
			return false;
	if (c->expected)
		return false;
	c->at += length;
	return true;
}

static inline void fail(struct line_cursor *c, const char *expected)
{
	if (!c->expected)
		c->expected = expected;
}

#define EXPECT(c, word) (accept(c, word) ? (void)0 : fail(c, "'" word "'"))

static inline uint64_t take_number(struct line_cursor *c)
{
	const char *end = c->at;
	uint64_t value;

	if (c->expected)
		return 0;
	if (!digits_take(&end, c->base, &value)) {
		fail(c, end == c->at ? "a number" : "a number of at most 64 bits");
		return 0;
	}
	c->at += end - c->at;
	return value;
}

/* Returns the text up to `end`, which points at a closing parenthesis, or is NULL if there is none. */
static char *take_text_until(struct line_cursor *c, char *end, const char *expected)
{
	char *text = c->at;

	if (!end)
		fail(c, expected);
	if (!end || c->expected)
		return NULL;
	*end = '\0';
	c->at = end + 1;
	return text;
}

/* igprof escapes nothing, so a path may hold parentheses. It ends at the first one that "+OFFSET N=("
 * follows. */
static char *find_path_end(const struct line_cursor *c)
{
	for (char *end = c->at; (end = strchr(end, ')')); end++) {
		struct line_cursor rest = { end + 1, c->base, NULL };

		EXPECT(&rest, "+");
		take_number(&rest);
		if (accept(&rest, " N=("))
			return end;
	}
	return NULL;
}

static int finish_line(struct line_cursor *c, const char *line, struct error *err)
{
	if (*c->at)
		fail(c, "the end of the line");
	return c->expected ? error_set(err, "expected %s at column %td", c->expected, c->at - line + 1) : 0;
}

/* The decimal mark may be a comma, since igprof prints the tick in the locale of the profiled program. */
static int64_t take_seconds_as_ns(struct line_cursor *c)
{
	c->base = 10;
	uint64_t ns = take_number(c), place = 1000000000;
	if (ns > DUMP_MAX_TICK_SECONDS)
		fail(c, "a shorter tick");
	ns *= place;
	if (accept(c, ".") || accept(c, ","))
		for (; digit_value(*c->at) < 10; c->at++)
			ns += digit_value(*c->at) * (place /= 10);
	return (int64_t)ns;
}

int syntax_header(char *line, struct header_line *header, struct error *err)
{
	struct line_cursor c = { line, 10, NULL };

	if (!accept(&c, SYNTAX_HEADER_START))
		return error_set(err, "not a dump of ipp or igprof, which starts with 'P=('");
	if (accept(&c, "HEX "))
		c.base = 16;
	header->base = c.base;
	EXPECT(&c, "ID=");
	header->pid = take_number(&c);
	if (!c.expected)
		c.at += strcspn(c.at, " ");
	EXPECT(&c, " N=(");
	header->program = take_text_until(&c, strstr(c.at, ") T="), "a program's name and ') T='");
	EXPECT(&c, " T=");
	header->tick_ns = take_seconds_as_ns(&c);
	EXPECT(&c, ")");
	return finish_line(&c, line, err);
}

static void take_frame_definition(struct line_cursor *c, struct node_line *node)
{
	EXPECT(c, "F");
	node->file_id = take_number(c);
	if (accept(c, "=("))
		node->path = take_text_until(c, find_path_end(c), "a path, an offset and a name");
	EXPECT(c, "+");
	node->offset = take_number(c);
	EXPECT(c, " N=(");
	node->name = take_text_until(c, strstr(c->at, "))+"), "a name and '))+'");
	EXPECT(c, ")");
}

static void take_leak_record(struct line_cursor *c)
{
	unsigned base = c->base;

	c->base = 16;
	if (!accept(c, "(nil)")) {
		EXPECT(c, "0x");
		take_number(c);
	}
	c->base = base;
	EXPECT(c, ",");
	take_number(c);
	EXPECT(c, ")");
}

static inline void take_counter_item(struct line_cursor *c, struct counter_item *item)
{
	item->id = take_number(c);
	item->name =
		accept(c, "=(") ? take_text_until(c, strchr(c->at, ')'), "a counter's name and ')'") : NULL;
	EXPECT(c, ":(");
	item->count = take_number(c);
	EXPECT(c, ",");
	item->value = take_number(c);
	EXPECT(c, ",");
	item->peak = take_number(c);
	EXPECT(c, ")");
	while (accept(c, ";LK=("))
		take_leak_record(c);
}

static inline int take_node(char *line, unsigned base, struct node_line *node, struct error *err)
{
	struct line_cursor c = { line, base, NULL };

	node->name = node->path = NULL;
	node->counter_count = 0;
	EXPECT(&c, "C");
	node->depth = take_number(&c);
	EXPECT(&c, " FN");
	node->frame_id = take_number(&c);
	if (accept(&c, "=("))
		take_frame_definition(&c, node);
	EXPECT(&c, "+");
	node->symoff = take_number(&c);
	while (accept(&c, " V")) {
		if (node->counter_count == LENGTH(node->counters))
			return error_set(err, "more than %d counters", PROFILE_MAX_COUNTERS);
		take_counter_item(&c, &node->counters[node->counter_count++]);
	}
	return finish_line(&c, line, err);
}

/* Reading spends much of its time here. With all calls inlined the cursor stays in registers, and with a
 * constant base a digit needs no multiplication. */
__attribute__((flatten)) int syntax_node(char *line, unsigned base, struct node_line *node, struct error *err)
{
	return base == 16 ? take_node(line, 16, node, err) : take_node(line, 10, node, err);
}

size_t syntax_drop_leak_records(char *line, size_t length)
{
	char *end = line + length, *kept = line, after = *end;

	*end = '\0';
	for (char *at = line; at < end;) {
		struct line_cursor record = { at, 16, NULL };

		if (kept > line && kept[-1] == ')' && accept(&record, ";LK=("))
			take_leak_record(&record);
		if (record.at > at && !record.expected)
			at = record.at;
		else
			*kept++ = *at++;
	}
	*end = after;
	return (size_t)(kept - line);
}

char *syntax_unescape(char *text)
{
	char *to = strchr(text, '%');

	if (!to)
		return text;
	for (const char *from = to; *from; to++) {
		unsigned high = *from == '%' ? digit_value(from[1]) : 16;
		unsigned low = high < 16 ? digit_value(from[2]) : 16;

		if (low < 16 && (high || low)) {
			*to = (char)(high * 16 + low);
			from += 3;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
	return text;
}
