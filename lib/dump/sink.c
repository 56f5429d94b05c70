/* sink.c - buffers a dump, and compresses it through the private library. */
#include "lib/dump/sink.h"

#include "lib/base/sys.h"
#include "lib/dump/stall.h"
#include "lib/loader/private_library.h"
#include "lib/options/run.h"
#include "lib/process/process.h"

static char buffer[128 << 10], *next;
static int descriptor, error;
static bool compressing;

static int write_out(const void *data, size_t size)
{
	return sys_write_unless(descriptor, data, size, stall_is_too_long, STALL_POLL_NS);
}

static void flush(bool last)
{
	size_t size = (size_t)(next - buffer);

	if (!error)
		error = compressing ? private_api->gzip_write(buffer, size, last, write_out)
				    : write_out(buffer, size);
	next = buffer;
}

void sink_begin(int fd, bool compress, uint64_t cpu_ns)
{
	static char comment[64];
	struct text text = TEXT_IN(comment);

	text_format(&text, "ipp run=" RUN_ID_FORMAT " cpu-ns=%lu", process.options.run.id, cpu_ns);
	descriptor = fd;
	next = buffer;
	compressing = compress && private_api;
	error = compressing ? private_api->gzip_begin(comment) : 0;
}

char *sink_room(void)
{
	if (next > buffer + sizeof(buffer) - SINK_ROOM)
		flush(false);
	return next;
}

void sink_advance(char *end)
{
	next = end;
}

int sink_end(void)
{
	flush(true);
	return error;
}
