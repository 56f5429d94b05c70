/* generated_names.c - reads both files, whose formats are in the Linux source under tools/perf/Documentation.
 * A file only grows, and may name one address several times. A site gets the name that was in force during
 * its life, or none if that is in doubt. */
#include "lib/dump/generated_names.h"

#include "lib/base/arena.h"
#include "lib/base/line_reader.h"
#include "lib/base/pages.h"
#include "lib/base/sort.h"
#include "lib/base/sys.h"
#include "lib/dump/format.h"
#include "lib/dump/read_budget.h"
#include "lib/options/values.h"
#include "lib/process/process.h"
#include "lib/unwind/generated.h"

#include <string.h>

enum {
	JITDUMP_MAGIC = 0x4a695444,
	CODE_LOAD = 0,
	RECORD_HEADER_BYTES = 16,
	OWN_CLOCK = 1,
	CLOCK_SLACK_S = 2
};

/* Work is counted in steps of some nanoseconds, and the clock is read after so many. */
enum { STEPS_APART = 4096, STEPS_OF_READ = 128 };

/* One record of a file. `moment` is its position in the perf maps, or its time in a jitdump file. */
struct naming {
	uint64_t start, size, moment;
	uint64_t name_offset, name_hash;
	uint32_t name_length;
	int fd;
};

struct choice {
	struct generated *life;
	struct naming naming;
	uint64_t last_hash;             /* of the last name so far */
	unsigned changes, late_changes; /* of the name, during the life and after it */
};

static char buffer[64 << 10];

static struct {
	struct keyed *by_address;
	struct choice *choices;
	size_t count, steps;
	struct generated_map maps[GENERATED_MAX_MAPS];
	int fds[GENERATED_MAX_MAPS];
	unsigned file_count;
	bool is_jitdump, is_late;
} unnamed;

static bool has_time_for(size_t steps)
{
	if ((unnamed.steps += steps) >= STEPS_APART) {
		unnamed.steps = 0;
		unnamed.is_late =
			sys_clock_ns(CLOCK_MONOTONIC) > read_budget_deadline_ns(READ_GENERATED_NAMES);
	}
	return !unnamed.is_late;
}

static uint64_t moment_of(struct generated_moment moment)
{
	return unnamed.is_jitdump ? moment.ns : moment.map_bytes;
}

static bool is_after_end(const struct naming *naming, const struct generated *life)
{
	return life->state != LIFE_GOES_ON && naming->moment >= moment_of(life->end);
}

/* A compiler that buffers its output may name the code only after it has run. If other code has been at that
 * address before, such a name may be that code's. */
static void consider(const struct naming *naming)
{
	for (size_t i = sort_count_below(unnamed.by_address, unnamed.count, naming->start);
	     i < unnamed.count && unnamed.by_address[i].key - naming->start < naming->size && has_time_for(1);
	     i++) {
		struct choice *choice = &unnamed.choices[unnamed.by_address[i].value];
		const struct generated *life = choice->life;

		if (naming->moment < moment_of(life->since))
			continue;
		if (naming->moment < moment_of(life->birth) || (!choice->naming.size && !life->since.ns))
			choice->naming = *naming;
		else if (is_after_end(naming, life))
			choice->late_changes += naming->name_hash != choice->last_hash;
		else
			choice->changes += naming->name_hash != choice->last_hash;
		choice->last_hash = naming->name_hash;
	}
}

static bool take_hexadecimal(const char **text, uint64_t *number)
{
	*text += strspn(*text, " \t");
	*text += text_starts_with(*text, "0x") || text_starts_with(*text, "0X") ? 2 : 0;
	return values_take_digits(text, 16, number) > 0;
}

struct open_map {
	const struct generated_map *map;
	int fd;
};

static bool wants_more_of_map(uint64_t offset, void *argument)
{
	const struct open_map *file = argument;

	return offset < file->map->size && has_time_for(STEPS_APART);
}

static void read_map_line(char *line, uint64_t offset, void *argument)
{
	const struct open_map *file = argument;
	struct naming naming = { .moment = file->map->start + offset, .fd = file->fd };
	const char *at = line;

	if (offset >= file->map->size || !take_hexadecimal(&at, &naming.start) ||
	    !take_hexadecimal(&at, &naming.size) || !strspn(at, " \t"))
		return;
	at += strspn(at, " \t");
	naming.name_offset = offset + (uint64_t)(at - line);
	naming.name_length = (uint32_t)strlen(at);
	naming.name_hash = hash_text(at);
	consider(&naming);
}

static void read_jitdump(int fd, bool is_own)
{
	struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t ns, flags;
	} header = { 0 };
	struct {
		uint32_t kind, size;
		uint64_t ns;
		uint32_t pid, tid;
		uint64_t vma, start, code_size, index;
	} record;

	if (SYS(pread64, fd, &header, sizeof(header), 0) != sizeof(header) || header.magic != JITDUMP_MAGIC)
		return;
	for (uint64_t at = header.size;
	     SYS(pread64, fd, memset(&record, 0, sizeof(record)), sizeof(record), at) == sizeof(record) &&
	     record.size >= RECORD_HEADER_BYTES && has_time_for(STEPS_OF_READ);
	     at += record.size) {
		uint64_t room = record.size - sizeof(record) - record.code_size;
		long got = record.kind == CODE_LOAD && record.code_size < record.size && room < sizeof(buffer)
				   ? SYS(pread64, fd, buffer, room, at + sizeof(record))
				   : 0;

		if (got <= 0)
			continue;
		buffer[got] = '\0';

		/* Times on another clock cannot be told from those during a life. */
		uint64_t ns = header.flags & OWN_CLOCK ? UINT64_MAX - 1 : record.ns;

		if (is_own || record.pid == (uint32_t)process.pid || ns < generated_fork_ns())
			consider(&(struct naming){ record.start, record.code_size, ns, at + sizeof(record),
						   hash_text(buffer), (uint32_t)strlen(buffer), fd });
	}
}

/* Whether the maps ended inside a line when they had that size, as those of a compiler that buffers do. */
static bool was_behind(uint64_t position)
{
	unsigned i = unnamed.file_count - 1;
	char last = '\n';

	if (unnamed.is_jitdump || !position)
		return false;
	while (i && unnamed.maps[i].start >= position)
		i--;
	SYS(pread64, unnamed.fds[i], &last, 1, position - 1 - unnamed.maps[i].start);
	return last != '\n';
}

static bool is_sure(const struct choice *choice)
{
	const struct generated *life = choice->life;

	/* A buffer may be flushed only at the exit, when the tables have been taken back. */
	if (is_after_end(&choice->naming, life))
		return !choice->late_changes && life->state == LIFE_ENDED &&
		       generated_compare_code(life) == CODE_IS_SAME;
	if (choice->naming.moment >= moment_of(life->birth))
		return !choice->changes;
	if ((choice->changes || choice->late_changes) && was_behind(life->birth.map_bytes))
		return false;
	/* If the life has been ended by other code, the last change of name may be that code's. */
	return !choice->changes ||
	       (choice->changes == 1 && (life->state == LIFE_WAS_FOUND_ENDED ||
					 (life->state == LIFE_GOES_ON && !life->is_registered &&
					  generated_compare_code(life) == CODE_IS_OTHER)));
}

static void give_name(const struct choice *choice)
{
	const struct naming *naming = &choice->naming;
	struct site *site = sites_get(choice->life->site);

	if (!naming->size || !has_time_for(STEPS_OF_READ))
		return;
	if (!is_sure(choice) || !naming->name_length ||
	    SYS(pread64, naming->fd, buffer, naming->name_length, naming->name_offset) !=
		    naming->name_length) {
		site->name = NULL;
		return;
	}
	buffer[naming->name_length] = '\0';
	if (!site->name || strcmp(site->name, buffer) != 0)
		site->name = arena_copy(buffer, naming->name_length);
	site->function_offset = (uint32_t)(choice->life->address - naming->start);
}

/* Process ids are reused, and anyone can write to /tmp. */
static int open_own_file(const char *path)
{
	int fd = *path ? sys_open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW) : -1;
	struct stat file = { 0 };

	if (fd < 0 || (SYS(fstat, fd, &file) == 0 && S_ISREG(file.st_mode) &&
		       (!file.st_uid || file.st_uid == SYS(geteuid)) &&
		       sys_ns(file.st_mtim) + CLOCK_SLACK_S * NS_PER_SECOND >= generated_first_start_ns()))
		return fd;
	SYS(close, fd);
	return -1;
}

/* A file that was not read to its end gives no names, since the rest could put them in doubt. */
static void name_from(bool is_jitdump)
{
	const char *jitdumps[GENERATED_MAX_MAPS] = { 0 };

	unnamed.is_jitdump = is_jitdump;
	unnamed.file_count = is_jitdump ? 2 : generated_list_maps(unnamed.maps);
	if (is_jitdump)
		generated_list_jitdumps(jitdumps);
	for (size_t i = 0; i < unnamed.count; i++)
		unnamed.choices[i] = (struct choice){ .life = unnamed.choices[i].life };
	for (unsigned i = 0; i < unnamed.file_count; i++) {
		int fd = unnamed.fds[i] = open_own_file(is_jitdump ? jitdumps[i] : unnamed.maps[i].path);

		if (fd >= 0 && is_jitdump)
			read_jitdump(fd, i == unnamed.file_count - 1);
		else if (fd >= 0)
			line_reader_run_while(wants_more_of_map, fd, buffer, sizeof(buffer), read_map_line,
					      &(struct open_map){ &unnamed.maps[i], fd });
	}
	for (size_t i = 0; i < unnamed.count; i++)
		give_name(&unnamed.choices[i]);
	for (unsigned i = 0; i < unnamed.file_count; i++)
		SYS(close, unnamed.fds[i]);
}

void generated_names_put_warning(void)
{
	if (unnamed.is_late)
		format_plain_fact("warning", "generated code lacks names, since its perf map or jitdump file "
					     "could not be read in the time that a dump may take");
}

void generated_names_read(void)
{
	struct generated *newest = generated_newest();
	size_t count = 0;

	for (const struct generated *life = newest; life; life = life->older)
		count += !life->shuns_files;

	size_t bytes = count * (sizeof(struct keyed) + sizeof(struct choice));

	unnamed.is_late = false;
	if (!count || !(unnamed.by_address = pages_map(bytes)))
		return;
	unnamed.choices = (struct choice *)(unnamed.by_address + count);
	unnamed.count = 0;
	for (struct generated *life = newest; life; life = life->older) {
		if (life->shuns_files)
			continue;
		unnamed.by_address[unnamed.count] = (struct keyed){ life->address, unnamed.count };
		unnamed.choices[unnamed.count++].life = life;
	}
	sort_by_key(unnamed.by_address, count);
	name_from(false);
	name_from(true); /* it comes second, since its times are surer */
	pages_unmap(unnamed.by_address, bytes);
}
