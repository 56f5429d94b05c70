#include "analyse/model/rank_spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_WAITING = 2 << 20, LONGEST_ITEM = 5 * 10 };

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

static int flush(struct spool *spool, struct error *err)
{
	if (!spool->written && (spool->fd = open_nameless()) < 0)
		return fail(err);
	for (size_t done = 0; done < spool->waiting.count;) {
		ssize_t put = write(spool->fd, spool->waiting.items + done, spool->waiting.count - done);

		if (put < 0) {
			fail(err);
			if (!spool->written)
				close(spool->fd);
			return -1;
		}
		done += (size_t)put;
	}
	spool->written += spool->waiting.count;
	spool->waiting.count = 0;
	return 0;
}

void spool_label(struct spool *spool, const struct labels *labels)
{
	struct stretch stretch = { *labels, spool->written + spool->waiting.count, 0 };

	*array_push(&spool->stretches) = stretch;
}

static unsigned char *put_number(unsigned char *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (unsigned char)(number | 0x80);
	*at = (unsigned char)number;
	return at + 1;
}

static uint64_t take_number(const unsigned char **at)
{
	uint64_t number = 0;

	for (unsigned shift = 0;; shift += 7) {
		number |= (uint64_t)(**at & 0x7f) << shift;
		if (*(*at)++ < 0x80)
			return number;
	}
}

int spool_add(struct spool *spool, const struct spooled *item, struct error *err)
{
	if (!spool->waiting.items) {
		spool->waiting.items = allocate(MOST_WAITING + LONGEST_ITEM, 1);
	} else if (spool->waiting.count >= MOST_WAITING) {
		/* A stretch is then either all in the file or all in memory. */
		if (flush(spool, err) < 0)
			return -1;
		spool_label(spool, &spool->stretches.items[spool->stretches.count - 1].labels);
	}
	unsigned char *start = spool->waiting.items + spool->waiting.count, *at = start;
	at = put_number(at, item->node);
	at = put_number(at, item->column);
	at = put_number(at, (uint64_t)item->amount.count);
	at = put_number(at, (uint64_t)item->amount.value);
	at = put_number(at, (uint64_t)(item->amount.peak ^ item->amount.value)); /* they are mostly equal */
	spool->waiting.count += (uint32_t)(at - start);
	spool->stretches.items[spool->stretches.count - 1].size += (uint64_t)(at - start);
	return 0;
}

int spool_read(struct spool *spool, uint32_t index, struct error *err)
{
	enum { SHORTEST_ITEM = 5 };
	const struct stretch *stretch = &spool->stretches.items[index];
	const unsigned char *at;

	spool->items.count = 0;
	if (!stretch->size)
		return 0;
	if (stretch->start < spool->written) {
		array_extend(&spool->bytes, stretch->size);
		errno = EIO;
		if (pread(spool->fd, spool->bytes.items, stretch->size, (off_t)stretch->start) !=
		    (ssize_t)stretch->size)
			return fail(err);
		at = spool->bytes.items;
	} else {
		at = spool->waiting.items + (stretch->start - spool->written);
	}
	if (spool->items.capacity < stretch->size / SHORTEST_ITEM)
		array_extend(&spool->items, stretch->size / SHORTEST_ITEM);
	spool->items.count = 0;
	for (const unsigned char *end = at + stretch->size; at < end;) {
		struct spooled *item = &spool->items.items[spool->items.count++];

		item->node = (uint32_t)take_number(&at);
		item->column = (uint32_t)take_number(&at);
		item->amount.count = (int64_t)take_number(&at);
		item->amount.value = (int64_t)take_number(&at);
		item->amount.peak = (int64_t)take_number(&at) ^ item->amount.value;
		if (spool->nodes) {
			item->node = spool->nodes[item->node];
			item->column = spool->columns[item->column];
		}
	}
	return 0;
}

void spool_free(struct spool *spool)
{
	if (spool->written)
		close(spool->fd);
	array_free(&spool->stretches);
	array_free(&spool->waiting);
	array_free(&spool->bytes);
	array_free(&spool->items);
	free(spool->nodes);
	free(spool->columns);
}
