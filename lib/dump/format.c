/* format.c - igprof's text format, in which a frame or a file is defined where it is first used. */
#include "lib/dump/format.h"

#include "lib/base/text.h"
#include "lib/dump/binary_facts.h"
#include "lib/dump/sink.h"
#include "lib/unwind/generated.h"
#include "lib/unwind/guess.h"
#include "lib/unwind/named_sites.h"
#include "lib/unwind/sites.h"

#include <string.h>

#define FACT_PREFIX "ipp:"
#define PUT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

static const char hex_digits[] = "0123456789abcdef";

static const char *const marker_names[] = {
	[MARKER_UNSAMPLED - MARKER_FIRST] = "[unsampled]",
	[MARKER_OVERHEAD - MARKER_FIRST] = "[ipp overhead]",
	[MARKER_BROKEN - MARKER_FIRST] = "[broken stack]",
	[MARKER_GAP - MARKER_FIRST] = "[stack gap]",
};

/* Each site and file stores its own id, which is valid if its dump_serial equals `serial`. */
static uint32_t serial, next_frame, next_file;
static uint32_t next_detailed; /* the index of the next frame that has a fact */
static struct site markers[MARKER_END - MARKER_FIRST];
static struct object_file no_file = { .path = "" };
static bool has_field;

INLINE char *put_hex(char *out, uint64_t number)
{
	char *end = out + (67 - __builtin_clzll(number | 1)) / 4;

	for (char *digit = end; digit > out; number >>= 4)
		*--digit = hex_digits[number & 15];
	return end;
}

PRINTF(1) static void put_format(const char *format, ...)
{
	struct text text = text_start(sink_room(), SINK_ROOM);
	va_list args;

	va_start(args, format);
	text_vformat(&text, format, args);
	va_end(args);
	sink_advance(text.data + text.length);
}

void format_plain(const char *text)
{
	while (*text) {
		char *out = sink_room();

		for (const char *limit = out + SINK_ROOM - 3; *text && out < limit; text++) {
			uint8_t byte = (uint8_t)*text;

			if (byte < ' ' || byte == 0x7f || byte == '%' || byte == ')' || byte == ',') {
				*out++ = '%';
				*out++ = hex_digits[byte >> 4];
				*out++ = hex_digits[byte & 15];
			} else {
				*out++ = *text;
			}
		}
		sink_advance(out);
	}
}

void format_header(int pid, const char *argv0, uint64_t tick_ns)
{
	serial++;
	next_frame = next_file = next_detailed = 0;
	put_format("P=(HEX ID=%x N=(", (unsigned)pid);
	format_plain(argv0);
	if (tick_ns % 1000)
		put_format(") T=%lu.%09lu)\n", tick_ns / NS_PER_SECOND, tick_ns % NS_PER_SECOND);
	else
		put_format(") T=%lu.%06lu)\n", tick_ns / NS_PER_SECOND, tick_ns % NS_PER_SECOND / 1000);
}

/* Whether another file with the same path was defined earlier in this dump, as when a plugin was rebuilt and
 * loaded again. */
static bool repeats_path(const struct object_file *file)
{
	for (const struct object_file *other = objects_first_file(); other; other = other->next)
		if (other != file && other->dump_serial == serial && other->dump_id < file->dump_id &&
		    other->path_hash == file->path_hash)
			return true;
	return false;
}

/* Writes the definition of a frame up to its name, which the caller writes. */
static void define_frame(struct object_file *file, uint64_t offset)
{
	bool is_new = file->dump_serial != serial;

	if (is_new) {
		file->dump_serial = serial;
		file->dump_id = next_file++;
	}
	put_format("=(F%x%s", file->dump_id, is_new ? "=(" : "");
	if (is_new) {
		format_plain(file->path);
		if (repeats_path(file))
			put_format("#%u", file->dump_id);
	}
	put_format("%s+%lx N=(", is_new ? ")" : "", offset);
}

void format_file_fact(struct object_file *file, const char *key)
{
	put_format("C1 FN%x", next_frame++);
	define_frame(file, 0);
	put_format(FACT_PREFIX "%s=", key);
	has_field = false;
}

void format_fact(const char *key)
{
	format_file_fact(&no_file, key);
}

void format_object_fact(struct object_file *file)
{
	format_file_fact(file, "object");
	if (repeats_path(file))
		format_text("path", file->path);
}

void format_text(const char *field, const char *text)
{
	put_format("%s%s=", has_field ? "," : "", field);
	format_plain(text);
	has_field = true;
}

void format_number(const char *field, uint64_t number)
{
	format_text(field, "");
	put_format("%lu", number);
}

void format_signed(char before, int64_t number)
{
	char digits[20], *first = digits + sizeof(digits), *out = sink_room();
	uint64_t left = magnitude(number);

	do
		*--first = (char)('0' + left % 10);
	while (left /= 10);
	*out = before;
	out += before != 0;
	*out = '-';
	sink_advance(mempcpy(out + (number < 0), first, (size_t)(digits + sizeof(digits) - first)));
}

void format_end_fact(void)
{
	put_format("))+0\n");
}

void format_plain_fact(const char *key, const char *text)
{
	format_fact(key);
	format_plain(text);
	format_end_fact();
}

void format_end_counter_fact(unsigned id, const char *name)
{
	put_format("))+0 V%x=(%s):(0,0,0)\n", id, name);
}

RARE static void define_site(struct site *site)
{
	struct object_file *file = site->file ? objects_file(site->file) : &no_file;
	uint64_t offset = site->named_kind ? 0 : site->offset % (UINT64_C(1) << GENERATED_ADDRESS_BITS);

	define_frame(file, offset);
	if (!site->name) {
		put_format("@?0x%lx", file->vaddr + offset);
		binary_facts_want_name(file, offset, site->function_offset);
	} else if (text_starts_with(site->name, FACT_PREFIX)) { /* it would pass for a fact */
		put_format("%%%02x", (unsigned)*site->name);
		format_plain(site->name + 1);
	} else {
		format_plain(site->name);
	}
	put_format("))");
}

void format_node(uint32_t depth, uint32_t id, unsigned first_id, const struct value *values, unsigned count)
{
	struct site *site = id < MARKER_FIRST ? sites_get(id) : &markers[id - MARKER_FIRST];
	bool is_new = site->dump_serial != serial;
	char *out = sink_room();

	if (unlikely(is_new)) {
		site->dump_serial = serial;
		site->dump_id = next_frame++;
		if (id >= MARKER_FIRST)
			site->name = marker_names[id - MARKER_FIRST];
	}
	out = put_hex(PUT(out, "C"), depth);
	out = put_hex(PUT(out, " FN"), site->dump_id);
	if (unlikely(is_new)) {
		sink_advance(out);
		define_site(site);
		out = sink_room();
	}
	out = put_hex(PUT(out, "+"), site->function_offset);
	for (unsigned i = 0; i < count; i++) {
		if (!(values[i].count | values[i].value | values[i].peak))
			continue;
		out = put_hex(PUT(out, " V"), first_id + i);
		out = put_hex(PUT(out, ":("), values[i].count);
		out = put_hex(PUT(out, ","), values[i].value);
		out = put_hex(PUT(out, ","), values[i].peak);
		out = PUT(out, ")");
	}
	sink_advance(PUT(out, "\n"));
}

static void define_named(uint32_t site, const struct named_frame *frame)
{
	static const char *const kinds[] = {
		[NAMED_MARKER] = "marker", [NAMED_KERNEL] = "kernel", [NAMED_REGION] = "region",
		[NAMED_SCRIPT] = "script", [NAMED_NATIVE] = "native", [NAMED_PYTHON] = "python",
		[NAMED_PATH] = "path"
	};

	format_fact("frame");
	format_number("index", next_detailed++);
	format_text("kind", kinds[frame->kind]);
	if (frame->file)
		format_text("file", frame->file);
	if (frame->line)
		format_number("line", frame->line);
	if (frame->groups && *frame->groups)
		format_text("groups", frame->groups);
	if (frame->is_qualified)
		format_number("resolved", 1);
	format_end_fact();
	format_node(1, site, 0, NULL, 0);
}

void format_named_frames(void)
{
	for (uint32_t site = named_next(0); site; site = named_next(site))
		if (named_get(site)->kind != NAMED_PYTHON)
			define_named(site, named_get(site));
	for (uint32_t site = guess_next(0); site; site = guess_next(site)) {
		format_fact("frame");
		format_number("index", next_detailed++);
		format_number("guessed", 1);
		format_end_fact();
		format_node(1, site, 0, NULL, 0);
	}
}

void format_python_frames(const struct tree *tree)
{
	struct tree_cursor cursor = tree_cursor_start(tree);

	for (const struct node *node; (node = tree_cursor_next(&cursor));) {
		const struct named_frame *frame = cursor.depth ? named_get(node->site) : NULL;

		if (frame && frame->kind == NAMED_PYTHON && sites_get(node->site)->dump_serial != serial)
			define_named(node->site, frame);
	}
}
