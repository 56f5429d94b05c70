/* generated_names.c - reads both files, whose formats are in the Linux source under tools/perf/Documentation.
 * A file only grows, and may name one address several times. A site gets the name that was in force during
 * its life, or none if that is in doubt. */
#include "lib/dump/generated_names.h"

#include "lib/base/arena.h"
#include "lib/base/line_reader.h"
#include "lib/base/pages.h"
#include "lib/base/sort.h"
#include "lib/base/sys.h"
#include "lib/options/values.h"
#include "lib/process/process.h"
#include "lib/unwind/generated.h"

#include <string.h>

enum { JITDUMP_MAGIC = 0x4a695444, CODE_LOAD = 0, OWN_CLOCK = 1, CLOCK_SLACK_S = 2 };

/* One record of a file. `moment` is its offset in a perf map, and its time in a jitdump file. */
struct naming {
	uint64_t start, size, moment;
	uint64_t name_offset, name_hash;
	size_t name_length;
};

struct choice {
	struct generated *life;
	struct naming naming;
	uint64_t last_hash; /* of the last name during the life */
	unsigned changes;   /* of the name, during the life */
};

static char buffer[64 << 10];

static struct {
	struct keyed *by_address;
	struct choice *choices;
	size_t count;
	bool is_jitdump, is_own_map;
} unnamed;

static uint64_t moment_of(struct generated_moment moment)
{
	return unnamed.is_jitdump ? moment.ns : moment.map_bytes;
}

/* A compiler that buffers its output may name the code only after it has run. Such a name, or one from before
 * the birth of other code at that address, may be that code's. */
static void consider(const struct naming *naming, bool is_own)
{
	if (!is_own && naming->moment >= moment_of(generated_fork_moment()))
		return;
	for (size_t i = sort_count_below(unnamed.by_address, unnamed.count, naming->start);
	     i < unnamed.count && unnamed.by_address[i].key - naming->start < naming->size; i++) {
		struct choice *choice = &unnamed.choices[unnamed.by_address[i].value];
		const struct generated *life = choice->life;
		bool is_late = life->state != LIFE_GOES_ON && naming->moment >= moment_of(life->end);

		if (naming->moment < moment_of(life->other_birth))
			continue;
		if (naming->moment < moment_of(life->birth) ||
		    (!choice->naming.size && !is_late && !life->other_birth.ns))
			choice->naming = *naming;
		else if (!is_late)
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

static void read_map_line(char *line, uint64_t offset, void *unused)
{
	struct naming naming = { .moment = offset };
	const char *at = line;

	(void)unused;
	if (!take_hexadecimal(&at, &naming.start) || !take_hexadecimal(&at, &naming.size) ||
	    !strspn(at, " \t"))
		return;
	at += strspn(at, " \t");
	naming.name_offset = offset + (uint64_t)(at - line);
	naming.name_length = strlen(at);
	naming.name_hash = hash_text(at);
	consider(&naming, unnamed.is_own_map);
}

static void read_jitdump(int fd)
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
	     record.size;
	     at += record.size) {
		uint64_t room = record.size - sizeof(record) - record.code_size;
		long got = record.kind == CODE_LOAD && room < sizeof(buffer)
				   ? SYS(pread64, fd, buffer, room, at + sizeof(record))
				   : 0;

		if (got <= 0)
			continue;
		buffer[got] = '\0';
		/* Times on another clock cannot be told from those during a life. */
		consider(&(struct naming){ record.start, record.code_size,
					   header.flags & OWN_CLOCK ? UINT64_MAX - 1 : record.ns,
					   at + sizeof(record), hash_text(buffer), strlen(buffer) },
			 record.pid == (uint32_t)process.pid);
	}
}

/* If the life has been ended by other code, the last change of name may be that code's. */
static bool is_sure(const struct choice *choice)
{
	const struct generated *life = choice->life;

	return !choice->changes ||
	       (choice->changes == 1 && choice->naming.moment < moment_of(life->birth) &&
		(life->state == LIFE_WAS_FOUND_ENDED ||
		 (life->state == LIFE_GOES_ON && !life->is_registered && generated_has_other_code(life))));
}

static void give_name(int fd, const struct choice *choice)
{
	const struct naming *naming = &choice->naming;
	struct site *site = sites_get(choice->life->site);

	if (!naming->size)
		return;
	if (!is_sure(choice) || !naming->name_length ||
	    SYS(pread64, fd, buffer, naming->name_length, naming->name_offset) != (long)naming->name_length) {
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

static void name_from(const char *path, bool is_jitdump)
{
	int fd = open_own_file(path);

	if (fd < 0)
		return;
	unnamed.is_jitdump = is_jitdump;
	for (size_t i = 0; i < unnamed.count; i++)
		unnamed.choices[i] = (struct choice){ .life = unnamed.choices[i].life };
	if (is_jitdump)
		read_jitdump(fd);
	else
		line_reader_run(fd, buffer, sizeof(buffer), read_map_line, NULL);
	for (size_t i = 0; i < unnamed.count; i++)
		give_name(fd, &unnamed.choices[i]);
	SYS(close, fd);
}

void generated_names_read(void)
{
	struct generated *newest = generated_newest();
	size_t count = 0;

	for (const struct generated *life = newest; life; life = life->older)
		count += !life->is_named_by_image;

	size_t bytes = count * (sizeof(struct keyed) + sizeof(struct choice));
	char map_path[32];
	struct text text = TEXT_IN(map_path);

	if (!count || !(unnamed.by_address = pages_map(bytes)))
		return;
	unnamed.choices = (struct choice *)(unnamed.by_address + count);
	unnamed.count = 0;
	for (struct generated *life = newest; life; life = life->older) {
		if (life->is_named_by_image)
			continue;
		unnamed.by_address[unnamed.count] = (struct keyed){ life->address, unnamed.count };
		unnamed.choices[unnamed.count++].life = life;
	}
	sort_by_key(unnamed.by_address, count);
	unnamed.is_own_map = generated_add_map_path(&text);
	name_from(map_path, false);
	name_from(generated_jitdump_path(), true); /* it comes second, since its times are surer */
	pages_unmap(unnamed.by_address, bytes);
}
