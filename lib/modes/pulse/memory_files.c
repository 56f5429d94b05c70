#include "lib/modes/pulse/memory_files.h"

#include "lib/base/line_reader.h"
#include "lib/base/sys.h"
#include "lib/base/text.h"
#include "lib/options/values.h"

#include <string.h>
#include <sys/auxv.h>

/* glibc reserves each heap at a multiple of its largest size, and leaves the part that it has not used yet
 * without access. */
#define ARENA_HEAP_BYTES (UINT64_C(64) << 20)

static char buffer[8192];

const char *memory_files_read(const char *path)
{
	return sys_read_file(path, buffer, sizeof(buffer)) > 0 ? buffer : "";
}

static uint64_t take_number(const char **text, unsigned base)
{
	uint64_t number = 0;

	*text += strspn(*text, " \t-");
	return values_take_digits(text, base, &number) > 0 ? number : 0;
}

uint64_t memory_files_field(const char *text, const char *name)
{
	while (*text && !text_starts_with(text, name)) {
		text += strcspn(text, "\n");
		text += *text == '\n';
	}
	text += *text ? strlen(name) : 0;
	return take_number(&text, 10);
}

/* The files of /proc/self are empty once the main thread has ended. */
struct memory_sizes memory_files_sizes(void)
{
	const char *text = memory_files_read("/proc/thread-self/statm");
	uint64_t fields[6];

	for (size_t i = 0; i < COUNT(fields); i++)
		fields[i] = take_number(&text, 10) * getauxval(AT_PAGESZ);
	return (struct memory_sizes){ fields[0], fields[1], fields[2], fields[5] };
}

uint64_t memory_files_peak(void)
{
	return memory_files_field(memory_files_read("/proc/thread-self/status"), "VmHWM:") << 10;
}

struct arena_sum {
	uint64_t bytes, start,
		end; /* the last two are of a mapping that counts if an inaccessible one completes it */
};

static void add_if_arena(char *line, uint64_t offset, void *argument)
{
	struct arena_sum *sum = argument;
	const char *text = line;
	uint64_t start = take_number(&text, 16), end = take_number(&text, 16);
	bool is_anonymous = !strpbrk(text, "/["), ends_heap = end % ARENA_HEAP_BYTES == 0;

	(void)offset;
	if (is_anonymous && ends_heap && start == sum->end && end - start < ARENA_HEAP_BYTES &&
	    text_starts_with(text, " ---p"))
		sum->bytes += sum->end - sum->start;
	sum->end = 0;
	if (!is_anonymous || start % ARENA_HEAP_BYTES || !text_starts_with(text, " rw-p"))
		return;
	if (ends_heap)
		sum->bytes += end - start;
	else
		*sum = (struct arena_sum){ sum->bytes, start, end };
}

uint64_t memory_files_arenas(void)
{
	struct arena_sum sum = { 0 };
	int fd = sys_open("/proc/thread-self/maps", O_RDONLY);

	if (fd >= 0) {
		line_reader_run(fd, buffer, sizeof(buffer), add_if_arena, &sum);
		SYS(close, fd);
	}
	return sum.bytes;
}
