/* generated.c - begins and ends the lives of generated code. */
#include "lib/unwind/generated.h"

#include "lib/base/arena.h"
#include "lib/base/fault_guard.h"
#include "lib/base/line_reader.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/unwind/code_hash.h"
#include "lib/unwind/code_reader.h"
#include "lib/unwind/registered_frames.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

/* Code without tables or a name counts as one function for each RANGE_BYTES. */
enum { HASHED_BYTES = 64, RANGE_BYTES = 16 << 20, LAST_LIFE = 0xffff, LOOKS_APART = 32, MOST_CHANGES = 16 };

/* The arguments of code_reader_rule(), and the code that it has read. */
struct code_reading {
	uintptr_t next;
	bool is_after_call;
	struct code_path path;
	uint64_t hash;
};

static struct generated *_Atomic newest;
static int first_pid;
static uint64_t first_start_ns, fork_ns = UINT64_MAX;
static char other_jitdump[PATH_MAX], own_jitdump[PATH_MAX];
static struct generated_map inherited[GENERATED_MAX_MAPS - 1];
static unsigned inherited_count;

static uint64_t births, next_look = 1;
static THREAD_LOCAL struct generated_moment before_fork;
static THREAD_LOCAL int forking_pid;

static struct generated_map next_map(int pid)
{
	struct generated_map map = { .size = UINT64_MAX };
	struct text text = TEXT_IN(map.path);

	text_format(&text, "/tmp/perf-%d.map", pid);
	if (inherited_count)
		map.start = inherited[inherited_count - 1].start + inherited[inherited_count - 1].size;
	return map;
}

unsigned generated_list_maps(struct generated_map maps[GENERATED_MAX_MAPS])
{
	memcpy(maps, inherited, sizeof(inherited));
	maps[inherited_count] = next_map(process.pid);
	return inherited_count + 1;
}

struct generated_moment generated_now(void)
{
	struct generated_map own = next_map(process.pid);
	struct stat file;

	return (struct generated_moment){ sys_clock_ns(CLOCK_MONOTONIC),
					  own.start + (sys_stat(own.path, &file) == 0 ? (uint64_t)file.st_size
										      : 0) };
}

static void note_before_fork(void)
{
	before_fork = generated_now();
	forking_pid = process.pid;
}

static void note_in_child(void)
{
	struct generated_map parents = next_map(forking_pid);

	parents.size = before_fork.map_bytes - parents.start;
	if (parents.size && inherited_count == COUNT(inherited))
		memmove(inherited, inherited + 1, --inherited_count * sizeof(*inherited));
	if (parents.size)
		inherited[inherited_count++] = parents;
	if (forking_pid == first_pid)
		fork_ns = before_fork.ns;
	if (forking_pid == first_pid && *own_jitdump)
		memcpy(other_jitdump, own_jitdump, sizeof(other_jitdump));
	if (*own_jitdump)
		*own_jitdump = '\0';
	next_look = births + 1;
}

uint64_t generated_fork_ns(void)
{
	return fork_ns;
}

void generated_start(void)
{
	pthread_atfork(note_before_fork, NULL, note_in_child);
	first_pid = process.pid;
	first_start_ns = process.start_ns;
	registered_frames_start();
}

uint64_t generated_first_start_ns(void)
{
	return first_start_ns;
}

struct generated *generated_newest(void)
{
	return load_acquire(&newest);
}

static bool is_jitdump_of(const char *path, int pid)
{
	char name[32];
	struct text text = TEXT_IN(name);

	text_format(&text, "/jit-%d.dump", pid);
	return text_ends_with(path, name);
}

/* A child also has the mappings of its ancestors. */
static void note_if_jitdump(char *line, uint64_t offset, void *unused)
{
	const char *path = strchr(line, '/');

	(void)offset, (void)unused;
	if (!path || !text_starts_with(text_base_name(path), "jit-") || !text_ends_with(path, ".dump") ||
	    strlen(path) >= PATH_MAX)
		return;
	if (is_jitdump_of(path, process.pid))
		memcpy(own_jitdump, path, strlen(path) + 1);
	else if (!is_jitdump_of(other_jitdump, first_pid))
		memcpy(other_jitdump, path, strlen(path) + 1);
}

/* The writer maps the file, so that perf learns its name. LLVM unmaps it before the process ends. */
static void look_for_jitdump(void *unused)
{
	char buffer[PATH_MAX];
	int fd = sys_open("/proc/thread-self/maps", O_RDONLY);

	if (fd < 0)
		return;
	line_reader_run(fd, buffer, sizeof(buffer), note_if_jitdump, unused);
	SYS(close, fd);
}

void generated_list_jitdumps(const char *paths[2])
{
	if (!*own_jitdump)
		look_for_jitdump(NULL);
	paths[0] = other_jitdump;
	paths[1] = own_jitdump;
}

static uint64_t hash_words(uint64_t hash, const void *start, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, (const char *)start + at, sizeof(word));
		hash = hash_mix(hash + word);
	}
	return hash;
}

static uint64_t hash_around(uintptr_t address, bool may_fault)
{
	return code_hash(1, address & -(uintptr_t)HASHED_BYTES, HASHED_BYTES, may_fault);
}

static uint64_t hash_path(const struct code_path *path, bool may_fault)
{
	uint64_t hash = 1;

	for (unsigned i = 0; i < path->count; i++)
		hash = code_hash(hash, path->runs[i].start, path->runs[i].size, may_fault);
	return hash;
}

/* Bytes that keep changing are taken for data beside the code. */
static bool has_same_bytes(const struct generated *life, uint64_t hash)
{
	return life->changes == MOST_CHANGES || hash == life->code_hash;
}

static bool has_same_path(const struct generated *life, bool may_fault)
{
	const struct code_reading *reading = load_acquire(&life->reading);

	return !reading || hash_path(&reading->path, may_fault) == reading->hash;
}

bool generated_is_current(const struct generated *life, bool may_fault)
{
	if (life->state != LIFE_GOES_ON || life->registrations != registered_frames_count())
		return false;
	may_fault &= life->code_hash != 0; /* an emulator's trampoline cannot be read */

	uint64_t opened = may_fault ? peek_open() : fault_guard_open();
	bool is_current = has_same_bytes(life, hash_around(life->address, may_fault)) &&
			  has_same_path(life, may_fault) && gdb_jit_is_unchanged(&life->stamp, may_fault);

	if (may_fault)
		peek_close(opened);
	else
		fault_guard_close(opened);
	return is_current;
}

/* A dump cannot use the fault guard. */
enum generated_code generated_compare_code(const struct generated *life)
{
	_Alignas(HASHED_BYTES) uint8_t code[HASHED_BYTES];
	int fd = sys_open("/proc/thread-self/mem", O_RDONLY);
	long got = SYS(pread64, fd, code, sizeof(code), life->address & -(uintptr_t)HASHED_BYTES);

	SYS(close, fd);
	if (got != sizeof(code))
		return CODE_IS_GONE;
	return hash_around((uintptr_t)code, true) == life->code_hash ? CODE_IS_SAME : CODE_IS_OTHER;
}

struct rule generated_read_code(struct generated *life, uintptr_t next, bool is_after_call)
{
	struct code_reading fresh = { next, .is_after_call = is_after_call };
	struct rule rule = code_reader_rule(next, is_after_call, &fresh.path);
	struct code_reading *reading = life->reading ?: arena_take(sizeof(*reading));

	if (!reading)
		return (struct rule){ .kind = RULE_OBSCURE };
	fresh.hash = hash_path(&fresh.path, false);
	*reading = fresh;
	store_release(&life->reading, reading);
	return rule;
}

/* Compilers patch their code, as for inline caches. That is still the same code if it gives the same rule. */
static bool has_same_rule(struct generated *life)
{
	struct code_reading *reading = life->reading;
	struct code_path path;

	if (has_same_path(life, false))
		return true;

	struct rule rule = code_reader_rule(reading->next, reading->is_after_call, &path);

	if (memcmp(&rule, sites_rule(life->site), sizeof(rule)) != 0)
		return false;
	reading->path = path;
	reading->hash = hash_path(&path, false);
	return true;
}

/* Whether a name may have been written since the life began. */
static bool has_new_names(const struct generated *life, struct generated_moment now)
{
	struct stat file;
	uint64_t dump_bytes = *own_jitdump && sys_stat(own_jitdump, &file) == 0 ? (uint64_t)file.st_size : 0;
	static uint64_t last_dump_bytes, growth_ns;

	growth_ns = dump_bytes == last_dump_bytes ? growth_ns : now.ns;
	last_dump_bytes = dump_bytes;
	return now.map_bytes != life->birth.map_bytes || growth_ns > life->birth.ns;
}

static void describe_by_image(void *argument)
{
	gdb_jit_describe(argument);
}

/* Fills the members of `life` that tell one life from another. */
static struct description describe(uintptr_t address, struct generated *life)
{
	struct gdb_jit_query query = { address, { .rule.kind = RULE_NONE }, &life->stamp };
	struct description *found = &query.found;
	struct cfi_entry entry;

	life->address = address;
	life->registrations = registered_frames_count();
	if (!fault_guard_run(describe_by_image, &query))
		*found = (struct description){ .rule.kind = RULE_NONE };
	life->shuns_files = found->name;
	life->is_registered = registered_frames_find(address, &entry, &life->since);
	if (life->is_registered) {
		found->rule = cfi_rule(&entry, address);
		found->start = found->name ? found->start : entry.start;
	}
	if (arch_is_trampoline(address + 1)) /* an emulator's */
		found->rule = (struct rule){ .kind = RULE_SIGNAL };
	found->start = found->start ?: address & -(uintptr_t)RANGE_BYTES;
	life->code_hash = hash_around(address, false);
	life->description_hash =
		hash_words((found->name ? hash_text(found->name) : 0) + found->start + life->is_registered,
			   &found->rule, sizeof(found->rule));
	return *found;
}

static uint32_t begin_life(struct generated *life, uint64_t number, const struct description *found)
{
	uint32_t id = sites_add(&(struct site){ .offset = life->address | number << GENERATED_ADDRESS_BITS });
	struct generated *kept = id ? arena_take(sizeof(*kept)) : NULL;

	if (!kept || !sites_describe(sites_get(id), found, life->address))
		return 0;
	if (++births == next_look && !*own_jitdump) {
		next_look *= LOOKS_APART;
		sites_open_files(look_for_jitdump, NULL);
	}
	*kept = *life;
	kept->older = newest;
	kept->site = kept->latest = id;
	kept->birth = generated_now();
	store_release(&sites_get(id)->generated, kept);
	store_release(&newest, kept);
	return id;
}

uint32_t generated_site(uintptr_t address)
{
	uint32_t first_id = sites_add(&(struct site){ .offset = address });
	struct generated fresh = { 0 }, *first = first_id ? sites_get(first_id)->generated : NULL;
	struct description found = describe(address, &fresh);

	if (!first)
		return first_id ? begin_life(&fresh, 0, &found) : 0;

	struct generated *life = sites_get(first->latest)->generated;
	uint64_t number = sites_get(life->site)->offset >> GENERATED_ADDRESS_BITS;

	if (number == LAST_LIFE)
		return life->site;

	bool is_same_rule = has_same_rule(life);
	bool is_alike = is_same_rule && life->description_hash == fresh.description_hash;

	if (life->state == LIFE_GOES_ON && is_alike && has_same_bytes(life, fresh.code_hash)) {
		life->registrations = fresh.registrations;
		life->stamp = fresh.stamp;
		return life->site;
	}
	fresh.since = generated_later(
		fresh.since, is_same_rule && life->code_hash == fresh.code_hash ? life->since : life->birth);
	if (life->state == LIFE_GOES_ON) {
		life->end = generated_now();
		life->state = LIFE_WAS_FOUND_ENDED;
		fresh.changes = is_alike && !has_new_names(life, life->end) ? life->changes + 1 : 0;
		fresh.shuns_files |= fresh.changes == MOST_CHANGES;
	}
	/* The last life stands for all later ones, and so has neither a rule nor a name. */
	if (number + 1 == LAST_LIFE) {
		found = (struct description){ .rule.kind = RULE_OBSCURE,
					      .start = address & -(uintptr_t)RANGE_BYTES };
		fresh.is_registered = fresh.shuns_files = true;
	}

	uint32_t id = begin_life(&fresh, number + 1, &found);

	first->latest = id ?: first->latest;
	return id;
}

static void end_life(struct site *site, void *moment)
{
	struct generated *life = site->file ? NULL : site->generated;

	if (life && life->state == LIFE_GOES_ON) {
		life->end = *(const struct generated_moment *)moment;
		life->state = LIFE_ENDED;
	}
}

void generated_end_lives(uintptr_t start, uintptr_t end, struct generated_moment now)
{
	sites_forget(start, end, end_life, &now);
}
