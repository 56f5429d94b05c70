/* stream_tables.c - the hooks in stdio's own tables of functions, which see what reaches the kernel.
 *
 * glibc's stdio calls read() and write() without passing any export. Each kind of stream has a table, though,
 * in which the functions for read, write, seek, close and stat follow each other. Three have names, by which
 * the tables are found. They are changed in place, since glibc refuses a table that lies elsewhere. */
#include "lib/loader/slots.h"
#include "lib/modes/io/streams.h"
#include "lib/process/log.h"
#include "lib/process/lookup.h"

enum { READ_SLOT, WRITE_SLOT, CLOSE_SLOT = 3, STAT_SLOT };

typedef ssize_t transfer_function(FILE *, void *, ssize_t);
typedef int close_function(FILE *);

static transfer_function *libc_read, *libc_write;
static close_function *libc_closes[3]; /* of files, of mapped files and of popen() */

/* Outside a hooked call on that stream, as in perror() or the flush at exit, the request is a call of its
 * own. The function that writes reports a failure as 0 bytes. */
static NOINLINE ssize_t transfer(enum io_counter counter, FILE *stream, void *data, ssize_t size,
				 struct position caller)
{
	static struct traffic_name frames[] = {
		[IO_READ] = { .text = "read" }, [IO_WRITTEN] = { .text = "write" }
	};
	const int fd = stream->_fileno;
	struct stream_call call;

	call.descriptor = NULL;
	if (!streams_is_in_call(fd))
		streams_begin(&call, fd, STREAM_OTHER, &frames[counter], caller);

	const ssize_t done = (counter == IO_READ ? libc_read : libc_write)(stream, data, size);

	if (done >= (counter == IO_WRITTEN) && streams_is_in_call(fd))
		streams_note_request(counter, (uint64_t)done);
	streams_end(&call, NULL, 0, 0);
	return done;
}

static ssize_t hook_read(FILE *stream, void *data, ssize_t size)
{
	return transfer(IO_READ, stream, data, size, ARCH_CALLER());
}

static ssize_t hook_write(FILE *stream, void *data, ssize_t size)
{
	return transfer(IO_WRITTEN, stream, data, size, ARCH_CALLER());
}

static NOINLINE int close_stream(close_function *next, FILE *stream)
{
	const int fd = stream->_fileno;

	if (streams_is_in_call(fd))
		streams_note_close();
	else
		streams_lose_descriptor(fd);
	descriptors_forget(fd, fd);

	const int rc = next(stream);

	descriptors_note_closed(fd);
	return rc;
}

#define DEFINE_CLOSE(kind)                                      \
	static int hook_close_##kind(FILE *stream)              \
	{                                                       \
		return close_stream(libc_closes[kind], stream); \
	}
DEFINE_CLOSE(0)
DEFINE_CLOSE(1)
DEFINE_CLOSE(2)

static void patch(void **table)
{
	static close_function *const hooks[COUNT(libc_closes)] = { hook_close_0, hook_close_1, hook_close_2 };
	unsigned kind = 0;

	table[READ_SLOT] = (void *)hook_read;
	table[WRITE_SLOT] = (void *)hook_write;
	while (kind < COUNT(hooks) && libc_closes[kind] && (void *)libc_closes[kind] != table[CLOSE_SLOT])
		kind++;
	if (kind < COUNT(hooks)) {
		libc_closes[kind] = (close_function *)table[CLOSE_SLOT];
		table[CLOSE_SLOT] = (void *)hooks[kind];
	}
}

/* The third name tells a table from two entries of the GOT that happen to be neighbours. */
static int patch_libc(struct dl_phdr_info *info, size_t size, void *patched)
{
	struct slots_object object = slots_open(info);
	const struct image *image = &object.image;
	const void *libc_stat = lookup_in(lookup_libc(), "_IO_file_stat").address;

	(void)size;
	if (!image_segment(image, PT_LOAD, PF_X, (uintptr_t)libc_write))
		return 0;
	for (const ElfW(Phdr) *s = image->segments; s < image->segments + image->segment_count; s++) {
		void **table = (void **)round_up(image->bias + s->p_vaddr, sizeof(*table)),
		     **end = (void **)(image->bias + s->p_vaddr + s->p_filesz);

		for (; s->p_type == PT_LOAD && (s->p_flags & PF_W) && table + STAT_SLOT + 1 <= end; table++) {
			if (table[READ_SLOT] == (void *)libc_read &&
			    table[WRITE_SLOT] == (void *)libc_write && table[STAT_SLOT] == libc_stat &&
			    slots_make_writable(&object, (uintptr_t)table)) {
				patch(table);
				*(bool *)patched = true;
			}
		}
	}
	slots_close(&object);
	return 1;
}

bool stream_tables_start(void)
{
	bool is_patched = false;

	libc_read = (transfer_function *)lookup_in(lookup_libc(), "_IO_file_read").address;
	libc_write = (transfer_function *)lookup_in(lookup_libc(), "_IO_file_write").address;
	if (libc_read && libc_write)
		dl_iterate_phdr(patch_libc, &is_patched);
	if (!is_patched)
		log_warning("--io cannot look into this libc's stdio, so of streams it has the calls and "
			    "their time, "
			    "but no bytes");
	return is_patched;
}
