/* code_sites.c - reads a code object, which may be garbage, under the fault guard. */
#include "lib/python/code_sites.h"

#include "lib/base/fault_guard.h"
#include "lib/base/intern.h"
#include "lib/base/lock.h"
#include "lib/base/pages.h"
#include "lib/base/text.h"
#include "lib/process/log.h"
#include "lib/python/interpreter.h"
#include "lib/unwind/named_sites.h"

#include <string.h>

enum {
	NAME_BYTES = 1024,
	UNIT_BYTES = 2,
	LONG_TABLE_BYTES = 2048,
	MAX_TABLE_BYTES = 256 << 20,
	/* How many lines get a site: of code that has no file, such as that from exec(), and of all other. */
	MAX_FILELESS_LINES = 16384,
	MAX_LINES = 1 << 19,
};

/* Without the GIL, a count of references has two parts. The low bits of the shared one are flags. */
enum { LOCAL_REFERENCES = 12, SHARED_REFERENCES = 16, SHARED_FLAG_BITS = 2 };

#define REFERENCE_BITS (UINT64_MAX >> 16) /* 3.14 has flags above these */

enum { CODE_DEATH_BITS = 12, CODE_CACHE_BITS = 13, CODE_CACHE_WAYS = 2 };

/* `check` is the key xor the site, so a reader notices an entry that another thread has half written. */
struct code_cache_entry {
	_Atomic uint64_t check, site;
};

struct code_cache {
	struct code_cache_entry entries[1 << CODE_CACHE_BITS][CODE_CACHE_WAYS];
	_Atomic uint32_t deaths[1 << CODE_DEATH_BITS]; /* by a hash of the address */
};

_Atomic uint64_t code_death_count;

static struct code_cache *_Atomic code_cache; /* null until a site has been made */
static void (*next_dealloc)(void *code);
static _Atomic unsigned followed_serial; /* of the interpreter whose deaths are counted */

/* The lock guards all that follows. */
static struct lock lock;
static char name[NAME_BYTES], file[PATH_MAX];

struct known_line {
	uint64_t hash; /* the key */
	uint32_t site;
};

static struct intern_table known_lines;
static unsigned line_counts[2]; /* by whether the code has no file */

static _Atomic uint32_t *code_deaths(struct code_cache *cache, uintptr_t code)
{
	return &cache->deaths[code * GOLDEN_RATIO >> (64 - CODE_DEATH_BITS)];
}

/* Returns a hash of the address and its count of deaths, which tells this code object from earlier ones
 * there. */
static uint64_t code_life(struct code_cache *cache, uintptr_t code)
{
	uint64_t life = code * GOLDEN_RATIO;

	return ((life ^ life >> 32) + load_acquire(code_deaths(cache, code))) * GOLDEN_RATIO;
}

static uint64_t code_key(uint64_t life, uintptr_t position)
{
	return ((life ^ life >> 32) + position) * GOLDEN_RATIO;
}

/* Returns 0 if the position is not in the cache. */
static uint32_t code_site_cached(struct code_cache *cache, uintptr_t code, uintptr_t position)
{
	uint64_t key = code_key(code_life(cache, code), position);
	struct code_cache_entry *entry = cache->entries[key >> (64 - CODE_CACHE_BITS)];

	for (unsigned way = 0; way < CODE_CACHE_WAYS; way++) {
		uint64_t site = load_relaxed(&entry[way].site);

		if (likely((load_relaxed(&entry[way].check) ^ site) == key))
			return (uint32_t)site;
	}
	return 0;
}

static void count_death(void *code)
{
	atomic_fetch_add(code_deaths(load_relaxed(&code_cache), (uintptr_t)code), 1);
	code_death_count++;
	next_dealloc(code);
}

/* Nothing of the interpreter's is changed until a stack of its has been taken. */
static bool follow_deaths(void)
{
	if (followed_serial == python.serial)
		return true;

	struct code_cache *cache = code_cache ?: pages_map_sparse(sizeof(*cache));
	void (*_Atomic *dealloc)(void *) =
		(void *)(python.code_type + python.layout.header + PYTHON_TYPE_DEALLOC);

	if (!cache)
		return false;
	for (size_t i = 0; code_cache && i < COUNT(cache->deaths); i++)
		cache->deaths[i]++; /* those of an interpreter that has been unloaded */
	code_cache = cache;
	if (*dealloc != count_death) { /* a fork may have cut this function short */
		next_dealloc = *dealloc;
		*dealloc = count_death;
	}
	followed_serial = python.serial;
	return true;
}

static uintptr_t word_at(uintptr_t address)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is guarded
	return *(const volatile uintptr_t *)address;
}

static int32_t int_at(uintptr_t address)
{
	return *(const volatile int32_t *)address; // NOLINT(clang-analyzer-core.NullDereference)
}

/* A freed object keeps its type. But its count of references is 0, or has given way to the allocator's
 * pointer. */
static bool is_live_code(uintptr_t code)
{
	const uint32_t header = python.layout.header;

	return code % sizeof(uintptr_t) == 0 && word_at(code + header + PYTHON_TYPE) == python.code_type &&
	       (header ? int_at(code + LOCAL_REFERENCES) ||
				 word_at(code + SHARED_REFERENCES) >> SHARED_FLAG_BITS
		       : (word_at(code) & REFERENCE_BITS) - 1 < UINT64_C(1) << 33);
}

/* Python stores each byte of a file's name that is not UTF-8 as a surrogate. */
static void add_character(struct text *text, uint32_t character)
{
	unsigned more = character < 0x80 || character >> 7 == 0xdc80 >> 7 ? 0
			: character < 0x800                               ? 1
			: character < 0x10000                             ? 2
									  : 3;
	char bytes[4] = { (char)(more ? 0xff80 >> more | character >> 6 * more : character) };

	for (unsigned i = 1; i <= more; i++)
		bytes[i] = (char)(0x80 | (character >> 6 * (more - i) & 63));
	text_add_bytes(text, bytes, more + 1);
}

/* The state of a string has three bits for the width of a character, and then those for "compact" and
 * "ASCII". */
static bool add_string(struct text *text, uintptr_t string)
{
	const struct python_layout *layout = &python.layout;
	const uintptr_t body = string + layout->header;
	uint32_t state = (uint32_t)int_at(body + PYTHON_STRING_STATE) >> layout->string.width_shift,
		 width = state & 7;
	uintptr_t data =
		!(state & 8) ? word_at(body + layout->string.other_text)
			     : body + (state & 16 ? layout->string.ascii_text : layout->string.other_text);

	if (width != 1 && width != 2 && width != 4)
		return false;
	for (size_t left = word_at(body + PYTHON_SIZE); left && !text->cut; left--, data += width)
		add_character(text, width == 1   ? *(const uint8_t *)data
				    : width == 2 ? *(const uint16_t *)data
						 : *(const uint32_t *)data);
	return true;
}

/* A name such as <string> is no path. */
static bool copy_file(uintptr_t string)
{
	struct text text = TEXT_IN(file);

	if (!add_string(&text, string))
		return false;
	if (!*file || *file == '/' || *file == '<' || !*python.folder)
		return true;
	text = TEXT_IN(file);
	text_format(&text, "%s/", python.folder);
	return add_string(&text, string);
}

struct query {
	uintptr_t frame, code, position;
	uint64_t life;
	struct code_bookmark *bookmark;
	uint32_t line; /* 0 unless the code could be read */
	bool is_hidden;
};

/* Returns false if the position lies outside the bytecode. The offset is negative before the first
 * instruction. */
static bool find_offset(const struct query *query, int64_t *offset)
{
	const struct python_layout *layout = &python.layout;
	uintptr_t start = query->code + layout->code.bytecode;

	if (!layout->code.bytecode) {
		*offset = (int64_t)(int32_t)query->position *
			  (layout->line_format == LINES_3_10 ? UNIT_BYTES : 1);
		return true;
	}
	/* The array of copies begins with its size. */
	if (layout->code.bytecode_copies)
		start = word_at(word_at(query->code + layout->code.bytecode_copies) +
				sizeof(uintptr_t) *
					(1 + (uintptr_t)int_at(query->frame + layout->frame.bytecode_copy)));
	*offset = (int64_t)(query->position - start);
	return query->position + UNIT_BYTES - start <=
	       UNIT_BYTES * (word_at(query->code + layout->header + PYTHON_SIZE) + 1);
}

static uint32_t find_line(const struct query *query)
{
	const struct python_layout *layout = &python.layout;
	const uintptr_t table = word_at(query->code + layout->code.lines) + layout->header;
	const size_t size = word_at(table + PYTHON_SIZE);
	const int32_t first = int_at(query->code + layout->code.first_line);
	struct code_bookmark *bookmark = query->bookmark;
	int64_t offset;

	if (size > MAX_TABLE_BYTES || !find_offset(query, &offset))
		return 0;

	struct line_cursor cursor = bookmark->life == query->life && bookmark->cursor.offset <= offset
					    ? bookmark->cursor
					    : (struct line_cursor){ .line = first };
	int64_t line = offset < 0
			       ? first
			       : lines_find(layout->line_format, (const uint8_t *)table + PYTHON_BYTES_DATA,
					    size, offset, &cursor);

	if (size > LONG_TABLE_BYTES)
		*bookmark = (struct code_bookmark){ query->life, cursor };
	return line > 0 && line <= INT32_MAX ? (uint32_t)line : first > 0 ? (uint32_t)first : 1;
}

static void read_code(void *argument)
{
	struct query *query = argument;
	struct text text = TEXT_IN(name);

	if (!is_live_code(query->code))
		return;

	uintptr_t name_string = word_at(query->code + python.layout.code.name),
		  file_string = word_at(query->code + python.layout.code.file);

	if (!add_string(&text, name_string))
		return;
	/* From 3.13 on, a frame with one string for both lies between a class's caller and its __init__. */
	query->is_hidden = name_string == file_string && !strcmp(name, "__init__");
	if (!query->is_hidden && copy_file(file_string))
		query->line = find_line(query);
}

/* A program that keeps making code under new names would make the profile grow for ever. */
static uint32_t site_of_line(uint32_t line)
{
	const bool is_fileless = *file != '/';
	const unsigned limit = is_fileless ? MAX_FILELESS_LINES : MAX_LINES;
	const uint64_t hash = hash_mix(hash_mix(hash_text(file) + line) + hash_text(name));
	uint32_t id = (line_counts[is_fileless] < limit ? intern : intern_find)(
		&known_lines, &hash, sizeof(hash), sizeof(struct known_line));

	if (!id && line_counts[is_fileless] == limit) {
		log_warning("Python has run over %u lines%s, and the later ones are all [other Python code]",
			    limit, is_fileless ? " that are in no file" : "");
		return named_site(
			&(struct named_frame){ .kind = NAMED_PYTHON, .name = "[other Python code]" });
	}

	struct known_line *known = id ? intern_item(&known_lines, id, sizeof(*known)) : NULL;

	if (known && !known->site) {
		known->site = named_site(
			&(struct named_frame){ NAMED_PYTHON, line, *name ? name : "?", file,
					       .is_qualified = python.layout.has_qualified_names });
		line_counts[is_fileless] += known->site != 0;
	}
	return known ? known->site : 0;
}

static void remember(uint64_t key, uint32_t site)
{
	struct code_cache_entry *entry = code_cache->entries[key >> (64 - CODE_CACHE_BITS)];

	for (unsigned way = CODE_CACHE_WAYS - 1; way; way--) {
		store_relaxed(&entry[way].check, load_relaxed(&entry[way - 1].check));
		store_relaxed(&entry[way].site, load_relaxed(&entry[way - 1].site));
	}
	store_relaxed(&entry->check, key ^ site);
	store_relaxed(&entry->site, site);
}

/* The life is taken before the code is read. If another thread frees the code meanwhile, what is cached is
 * never found again. */
static uint32_t learn(struct query *query)
{
	query->life = code_life(code_cache, query->code);
	if (!fault_guard_run(read_code, query))
		return 0;

	uint32_t site = query->is_hidden ? CODE_SITE_HIDDEN : query->line ? site_of_line(query->line) : 0;

	if (site)
		remember(code_key(query->life, query->position), site);
	return site;
}

uint32_t code_site(uintptr_t frame, uintptr_t code, uintptr_t position, struct code_bookmark *bookmark)
{
	struct code_cache *cache = followed_serial == python.serial ? code_cache : NULL;
	uint32_t site = cache ? code_site_cached(cache, code, position) : 0;

	if (site)
		return site;

	uint64_t mask = fault_guard_open();

	if (lock_take(&lock)) {
		site = follow_deaths() ? learn(&(struct query){ frame, code, position, .bookmark = bookmark })
				       : 0;
		lock_release(&lock);
	}
	fault_guard_close(mask);
	return site;
}
