/* generated.c - begins and ends the lives of generated code. */
#include "lib/unwind/generated.h"

#include "lib/base/arena.h"
#include "lib/base/fault_guard.h"
#include "lib/base/line_reader.h"
#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/unwind/registered_frames.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

/* Code without tables or a name counts as one function for each RANGE_BYTES. */
enum { HASHED_BYTES = 64, RANGE_BYTES = 16 << 20, LAST_LIFE = 0xffff, LOOKS_APART = 32, MOST_CHANGES = 16 };

static struct generated *_Atomic newest;
static int first_pid;
static uint64_t first_start_ns;
static char jitdump_path[PATH_MAX];

static uint64_t births, next_look = 1;
static struct generated_moment at_fork = { UINT64_MAX, UINT64_MAX };
static THREAD_LOCAL struct generated_moment before_fork;

static struct generated_moment now(void);

static void note_before_fork(void)
{
	before_fork = process.pid == first_pid ? now() : at_fork;
}

static void note_in_child(void)
{
	at_fork = before_fork;
	next_look = births + 1;
	*jitdump_path = '\0';
}

struct generated_moment generated_fork_moment(void)
{
	return at_fork;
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

bool generated_add_map_path(struct text *path)
{
	struct text own = *path;
	struct stat file;

	text_format(&own, "/tmp/perf-%d.map", process.pid);
	bool is_own = process.pid == first_pid || sys_stat(own.data, &file) == 0;

	if (is_own)
		*path = own;
	else
		text_format(path, "/tmp/perf-%d.map", first_pid);
	return is_own;
}

static void note_if_jitdump(char *line, uint64_t offset, void *unused)
{
	const char *path = strchr(line, '/');
	char own_name[32];
	struct text text = TEXT_IN(own_name);

	text_format(&text, "/jit-%d.dump", process.pid);
	if (text_ends_with(jitdump_path, own_name)) /* a child also has its parent's mapping */
		return;

	(void)offset, (void)unused;
	if (path && text_starts_with(text_base_name(path), "jit-") && text_ends_with(path, ".dump") &&
	    strlen(path) < PATH_MAX)
		memcpy(jitdump_path, path, strlen(path) + 1);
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

const char *generated_jitdump_path(void)
{
	if (!*jitdump_path)
		look_for_jitdump(NULL);
	return jitdump_path;
}

static struct generated_moment now(void)
{
	char path[32];
	struct text text = TEXT_IN(path);
	struct stat file;

	generated_add_map_path(&text);
	sys_stat(path, &file);
	return (struct generated_moment){ sys_clock_ns(CLOCK_MONOTONIC), (uint64_t)file.st_size };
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

/* A dump may walk copied stacks, whose code has often been unmapped, and it does not survive a fault. */
static uint64_t hash_code(uintptr_t address)
{
	uintptr_t start = address & -(uintptr_t)HASHED_BYTES;

	return sys_readable(start) ? hash_words(1, (const void *)start, HASHED_BYTES) : 0;
}

/* Bytes that keep changing are taken for data beside the code. */
static bool has_same_bytes(const struct generated *life, uint64_t hash)
{
	return life->changes == MOST_CHANGES || hash == life->code_hash;
}

struct check {
	const struct generated *life;
	bool has_passed;
};

static void run_check(void *argument)
{
	struct check *check = argument;

	check->has_passed = has_same_bytes(check->life, hash_code(check->life->address)) &&
			    gdb_jit_is_unchanged(&check->life->stamp);
}

bool generated_is_current(const struct generated *life)
{
	if (life->state != LIFE_GOES_ON || life->is_registered)
		return life->state == LIFE_GOES_ON;

	struct check check = { life, false };
	uint64_t mask = fault_guard_open();

	fault_guard_run(run_check, &check);
	fault_guard_close(mask);
	return check.has_passed && life->registrations == registered_frames_count();
}

/* A dump cannot use the fault guard. */
bool generated_has_other_code(const struct generated *life)
{
	uint8_t code[HASHED_BYTES];
	int fd = sys_open("/proc/thread-self/mem", O_RDONLY);
	bool is_other = fd >= 0 &&
			SYS(pread64, fd, code, sizeof(code), life->address & -(uintptr_t)HASHED_BYTES) ==
				sizeof(code) &&
			!has_same_bytes(life, hash_words(1, code, sizeof(code)));

	SYS(close, fd);
	return is_other;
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
	life->is_named_by_image = found->name;
	life->is_registered = registered_frames_find(address, &entry);
	if (life->is_registered) {
		found->rule = cfi_rule(&entry, address);
		found->start = found->name ? found->start : entry.start;
	}
	if (arch_is_trampoline(address + 1)) /* an emulator's */
		found->rule = (struct rule){ .kind = RULE_SIGNAL };
	found->start = found->start ?: address & -(uintptr_t)RANGE_BYTES;
	life->code_hash = hash_code(address);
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
	if (++births == next_look && !*jitdump_path) {
		next_look *= LOOKS_APART;
		sites_open_files(look_for_jitdump, NULL);
	}
	*kept = *life;
	kept->older = newest;
	kept->site = kept->latest = id;
	kept->birth = now();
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
	if (life->state == LIFE_GOES_ON && has_same_bytes(life, fresh.code_hash) &&
	    life->description_hash == fresh.description_hash) {
		life->registrations = fresh.registrations;
		life->stamp = fresh.stamp;
		return life->site;
	}
	fresh.other_birth = life->code_hash == fresh.code_hash ? life->other_birth : life->birth;
	if (life->state == LIFE_GOES_ON) {
		fresh.changes = life->description_hash == fresh.description_hash ? life->changes + 1 : 0;
		life->end = now();
		life->state = LIFE_WAS_FOUND_ENDED;
	}
	/* The last life stands for all later ones, and so has neither a rule nor a name. */
	if (number + 1 == LAST_LIFE) {
		found = (struct description){ .rule.kind = RULE_OBSCURE,
					      .start = address & -(uintptr_t)RANGE_BYTES };
		fresh.is_registered = fresh.is_named_by_image = true;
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

void generated_end_lives(uintptr_t start, uintptr_t end)
{
	struct generated_moment moment = now();

	sites_forget(start, end, end_life, &moment);
}
