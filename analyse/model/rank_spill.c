#include "analyse/model/rank_spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analyse/base/varint.h"

/* The limit for timed parts is above what one process can have, so that its dump needs no temporary file. */
enum { MOST_WAITING = 2 << 20, MOST_WAITING_PARTS = 16 << 20, LONGEST_ITEM = 6 * VARINT_MAX_BYTES };

static const char *folder(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/tmp";
}

static int fail(struct error *err)
{
	return error_set(err, "cannot keep the ranks' values in %s: %s; TMPDIR can name another folder",
			 folder(), strerror(errno));
}

static int open_nameless(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/ipp-analyse-XXXXXX", folder());
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

static int flush(struct rank_spill *spill, struct error *err)
{
	if (!spill->written && (spill->fd = open_nameless()) < 0)
		return fail(err);
	for (size_t done = 0; done < spill->waiting.count;) {
		ssize_t put = write(spill->fd, spill->waiting.items + done, spill->waiting.count - done);

		if (put < 0) {
			fail(err);
			if (!spill->written)
				close(spill->fd);
			return -1;
		}
		done += (size_t)put;
	}
	spill->written += spill->waiting.count;
	spill->waiting.count = 0;
	return 0;
}

void rank_spill_label(struct rank_spill *spill, const struct labels *labels, const struct recorded_axis *axis)
{
	struct spill_segment segment = { *labels, axis ? *axis : (struct recorded_axis){ 0 },
					 spill->written + spill->waiting.count, 0 };

	*array_push(&spill->segments) = segment;
}

int rank_spill_add(struct rank_spill *spill, const struct spilled_amount *item, struct error *err)
{
	const uint32_t most = item->bin == NO_INDEX ? MOST_WAITING : MOST_WAITING_PARTS;

	if (!spill->waiting.items) {
		spill->waiting.items = allocate(most + LONGEST_ITEM, 1);
	} else if (spill->waiting.count >= most) {
		const struct spill_segment *last = &spill->segments.items[spill->segments.count - 1];

		/* A new segment starts after the flush, so that each is either all in the file or all in
		 * memory. */
		if (flush(spill, err) < 0)
			return -1;
		rank_spill_label(spill, &last->labels, &last->axis);
	}
	unsigned char *start = spill->waiting.items + spill->waiting.count, *at = start;
	at = varint_put(at, item->node);
	at = varint_put(at, (uint64_t)item->path * PROFILE_MAX_COUNTERS + item->column);
	if (item->bin != NO_INDEX)
		at = varint_put(at, item->bin);
	at = varint_put(at, (uint64_t)item->amount.count);
	at = varint_put(at, (uint64_t)item->amount.value);
	at = varint_put(
		at, (uint64_t)(item->amount.peak ^ item->amount.value)); /* mostly 0, which takes one byte */
	spill->waiting.count += (uint32_t)(at - start);
	spill->segments.items[spill->segments.count - 1].size += (uint64_t)(at - start);
	return 0;
}

int rank_spill_read(struct rank_spill *spill, uint32_t index, struct error *err)
{
	enum { SHORTEST_ITEM = 5 };
	const struct spill_segment *segment = &spill->segments.items[index];
	const unsigned char *at;

	spill->items.count = 0;
	if (!segment->size)
		return 0;
	if (segment->start < spill->written) {
		array_extend(&spill->bytes, segment->size);
		errno = EIO;
		if (pread(spill->fd, spill->bytes.items, segment->size, (off_t)segment->start) !=
		    (ssize_t)segment->size)
			return fail(err);
		at = spill->bytes.items;
	} else {
		at = spill->waiting.items + (segment->start - spill->written);
	}
	if (spill->items.capacity < segment->size / SHORTEST_ITEM)
		array_extend(&spill->items, segment->size / SHORTEST_ITEM);
	spill->items.count = 0;
	for (const unsigned char *end = at + segment->size; at < end;) {
		struct spilled_amount *item = &spill->items.items[spill->items.count++];

		item->node = (uint32_t)varint_take_whole(&at);
		const uint64_t path_and_column = varint_take_whole(&at);
		item->path = (uint32_t)(path_and_column / PROFILE_MAX_COUNTERS);
		item->column = path_and_column % PROFILE_MAX_COUNTERS;
		item->bin = segment->axis.bins ? (uint32_t)varint_take_whole(&at) : NO_INDEX;
		item->amount.count = (int64_t)varint_take_whole(&at);
		item->amount.value = (int64_t)varint_take_whole(&at);
		item->amount.peak = (int64_t)varint_take_whole(&at) ^ item->amount.value;
		if (spill->nodes) {
			item->node = spill->nodes[item->node];
			item->column = spill->columns[item->column];
			item->path = spill->paths[item->path];
		}
	}
	return 0;
}

void rank_spill_free(struct rank_spill *spill)
{
	if (spill->written)
		close(spill->fd);
	array_free(&spill->segments);
	array_free(&spill->waiting);
	array_free(&spill->bytes);
	array_free(&spill->items);
	free(spill->nodes);
	free(spill->columns);
	free(spill->paths);
}
