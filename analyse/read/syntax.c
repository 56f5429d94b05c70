#include "analyse/read/syntax.h"

#include <string.h>

/* After the first failure `expected` is set, and nothing more is consumed. */
struct cursor {
	char *at;
	unsigned base;
	const char *expected;
};

static inline unsigned digit_value(char c)
{
	/* One more than the value. A branch between digits and letters could not be predicted. */
	static const unsigned char values[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
		12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};

	return values[(unsigned char)c] - 1U;
}

static inline bool accept(struct cursor *c, const char *word)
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

static inline void fail(struct cursor *c, const char *expected)
{
	if (!c->expected)
		c->expected = expected;
}

#define EXPECT(c, word) (accept(c, word) ? (void)0 : fail(c, "'" word "'"))

static inline uint64_t number(struct cursor *c)
{
	char *at = c->at;
	uint64_t value = 0;

	if (c->expected)
		return 0;
	for (unsigned digit; (digit = digit_value(*at)) < c->base; at++)
		if (__builtin_mul_overflow(value, c->base, &value) ||
		    __builtin_add_overflow(value, digit, &value)) {
			fail(c, "a number of at most 64 bits");
			return 0;
		}
	if (at == c->at)
		fail(c, "a number");
	c->at = at;
	return value;
}

/* Takes the text up to `end`, where a closing parenthesis is. */
static char *text_until(struct cursor *c, char *end, const char *expected)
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

/* igprof escapes nothing, so a path may hold parentheses: it ends where the rest of a frame follows. */
static char *path_end(const struct cursor *c)
{
	for (char *end = c->at; (end = strchr(end, ')')); end++) {
		struct cursor rest = { end + 1, c->base, NULL };

		EXPECT(&rest, "+");
		number(&rest);
		if (accept(&rest, " N=("))
			return end;
	}
	return NULL;
}

static int conclude(struct cursor *c, const char *line, struct error *err)
{
	if (*c->at)
		fail(c, "the end of the line");
	return c->expected ? error_set(err, "expected %s at column %td", c->expected, c->at - line + 1) : 0;
}

/* igprof writes the decimal mark of the program's locale. */
static int64_t seconds_as_ns(struct cursor *c)
{
	c->base = 10;
	uint64_t ns = number(c), place = 1000000000;
	if (ns > 1000000)
		fail(c, "a shorter tick");
	ns *= place;
	if (accept(c, ".") || accept(c, ","))
		for (; digit_value(*c->at) < 10; c->at++)
			ns += digit_value(*c->at) * (place /= 10);
	return (int64_t)ns;
}

int syntax_header(char *line, struct header_line *header, struct error *err)
{
	struct cursor c = { line, 10, NULL };

	if (!accept(&c, "P=("))
		return error_set(err, "not a dump of ipp or igprof, which starts with 'P=('");
	if (accept(&c, "HEX "))
		c.base = 16;
	header->base = c.base;
	EXPECT(&c, "ID=");
	header->pid = number(&c);
	if (!c.expected)
		c.at += strcspn(c.at, " ");
	EXPECT(&c, " N=(");
	header->program = text_until(&c, strstr(c.at, ") T="), "a program's name and ') T='");
	EXPECT(&c, " T=");
	header->tick_ns = seconds_as_ns(&c);
	EXPECT(&c, ")");
	return conclude(&c, line, err);
}

static void frame_definition(struct cursor *c, struct node_line *node)
{
	EXPECT(c, "F");
	node->file_id = number(c);
	if (accept(c, "=("))
		node->path = text_until(c, path_end(c), "a path, an offset and a name");
	EXPECT(c, "+");
	node->offset = number(c);
	EXPECT(c, " N=(");
	node->name = text_until(c, strstr(c->at, "))+"), "a name and '))+'");
	EXPECT(c, ")");
}

static void leak_record(struct cursor *c)
{
	unsigned base = c->base;

	c->base = 16;
	if (!accept(c, "(nil)")) {
		EXPECT(c, "0x");
		number(c);
	}
	c->base = base;
	EXPECT(c, ",");
	number(c);
	EXPECT(c, ")");
}

static inline void counter_item(struct cursor *c, struct counter_item *item)
{
	item->id = number(c);
	item->name = accept(c, "=(") ? text_until(c, strchr(c->at, ')'), "a counter's name and ')'") : NULL;
	EXPECT(c, ":(");
	item->count = number(c);
	EXPECT(c, ",");
	item->value = number(c);
	EXPECT(c, ",");
	item->peak = number(c);
	EXPECT(c, ")");
	while (accept(c, ";LK=("))
		leak_record(c);
}

/* Flattened, the cursor stays in registers; this is where a large merge spends most of its time. */
__attribute__((flatten)) int syntax_node(char *line, unsigned base, struct node_line *node, struct error *err)
{
	struct cursor c = { line, base, NULL };

	node->name = node->path = NULL;
	node->counter_count = 0;
	EXPECT(&c, "C");
	node->depth = number(&c);
	EXPECT(&c, " FN");
	node->frame_id = number(&c);
	if (accept(&c, "=("))
		frame_definition(&c, node);
	EXPECT(&c, "+");
	node->symoff = number(&c);
	while (accept(&c, " V")) {
		if (node->counter_count == LENGTH(node->counters))
			return error_set(err, "more than %d counters", PROFILE_MAX_COUNTERS);
		counter_item(&c, &node->counters[node->counter_count++]);
	}
	return conclude(&c, line, err);
}

size_t syntax_drop_leak_records(char *line, size_t length)
{
	char *end = line + length, *kept = line, after = *end;

	*end = '\0';
	for (char *at = line; at < end;) {
		struct cursor record = { at, 16, NULL };

		if (kept > line && kept[-1] == ')' && accept(&record, ";LK=("))
			leak_record(&record);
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

bool syntax_decimal(const char *text, int64_t *result)
{
	struct cursor c = { (char *)text, 10, NULL };
	uint64_t value = number(&c);

	*result = (int64_t)value;
	return !c.expected && !*c.at && value <= INT64_MAX;
}
