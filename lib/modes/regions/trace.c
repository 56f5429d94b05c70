/* trace.c - the profiler behind --trace: appends the entries and exits of regions to the log in memory. */
#include "lib/modes/regions/trace.h"

#include "lib/base/clock.h"
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/modes/regions/trace_log.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/labels.h"
#include "lib/record/threads.h"
#include "lib/unwind/named_sites.h"

enum {
	DEFAULT_BYTES = 32 << 20,
	LEAST_BYTES = 32 << 10,
	FIRST_BLOCK_BYTES = 256, /* many short threads must not use up the log */
	USUAL_BLOCK_BYTES = 16 << 10,
	EXIT_BYTES = TRACE_NUMBER_BYTES,
	EVENT_BYTES = 2 * TRACE_NUMBER_BYTES,
	MESSAGE_BYTES = 8 * TRACE_NUMBER_BYTES,
	RESUME_WITHIN_NS = 1000,
	DESCRIBED_SLOTS = 1 << 16,
	DESCRIBED_PROBES = 16,
};

/* One thread's recorder. `block` is the block that it is filling. */
struct track {
	struct recorder recorder;
	struct trace_block *block;
	uint64_t skipped; /* open regions whose entry was dropped */
	_Atomic uint64_t dropped;
	/* The last exit of trace_suspend(): the block's `used` on each side of it, and the time before it. */
	struct {
		const struct trace_block *block;
		uint32_t site, start, end;
		uint64_t last_ticks;
	} suspended;
};

struct trace_log trace_log;

static _Atomic size_t free_from; /* the offset of a block, at or before the log's free space */
static _Atomic bool is_exhausted;

/* A hash set of the sites whose names are in the log. A site that finds no slot here is merely described
 * again. */
static _Atomic uint32_t *described;

static struct track *track_of(const struct thread *thread)
{
	return (struct track *)threads_recorder(thread, &trace_profiler);
}

/* Returns a new block, or NULL if the log is full. A thread claims a block by storing its size, so the blocks
 * can be followed from one to the next wherever a thread is stopped. */
static struct trace_block *take_block(size_t data_bytes)
{
	size_t size = round_up(sizeof(struct trace_block) + data_bytes, _Alignof(struct trace_block));

	for (size_t at = free_from; !is_exhausted && size <= UINT32_MAX && at + size <= trace_log.size;) {
		struct trace_block *block = (struct trace_block *)(trace_log.memory + at);
		uint32_t found = 0;

		if (atomic_compare_exchange_strong(&block->size, &found, (uint32_t)size)) {
			free_from = at + size;
			return block;
		}
		at += found;
	}
	if (!is_exhausted)
		is_exhausted = true;
	return NULL;
}

static bool write_description(uint32_t site)
{
	const struct named_frame *frame = named_get(site);
	const char *groups = !frame ? NULL : frame->kind == NAMED_NATIVE ? "MPI" : frame->groups;
	struct trace_block *block =
		frame ? take_block(trace_text_length(frame->name) + trace_text_length(groups) +
				   trace_text_length(frame->file) + (size_t)5 * TRACE_NUMBER_BYTES)
		      : NULL;

	if (!block)
		return false;
	uint8_t *out = trace_put_number(block->data, site);

	out = trace_put_text(out, frame->name);
	out = trace_put_text(out, groups);
	out = trace_put_text(out, frame->file);
	out = trace_put_number(out, frame->line);
	block->used = (uint32_t)(out - block->data);
	store_release(&block->type, TRACE_REGION);
	return true;
}

static RARE bool describe(uint32_t site)
{
	for (uint32_t i = 0; described && i < DESCRIBED_PROBES; i++) {
		_Atomic uint32_t *slot = &described[(site + i) % DESCRIBED_SLOTS];
		uint32_t occupant = load_acquire(slot);

		if (occupant == site && site)
			return true;
		if (occupant)
			continue;
		if (!write_description(site))
			return false;
		store_release(slot, site);
		return true;
	}
	return write_description(site);
}

INLINE uint8_t *put_event(struct trace_block *block, enum trace_event kind, uint64_t ticks)
{
	uint64_t step = clock_between(block->last_ticks, ticks);

	block->last_ticks += step;
	return trace_put_number(block->data + load_relaxed(&block->used), step << TRACE_EVENT_BITS | kind);
}

INLINE void publish(struct trace_block *block, const uint8_t *end)
{
	store_release(&block->used, (uint32_t)(end - block->data));
}

/* The free bytes that a block needs in order to take one more entry. It always keeps room for the exits of
 * all open regions and for TRACE_FULL, so that a log that fills up still shows where the outer regions
 * end. */
INLINE size_t room_needed(uint32_t open)
{
	return EVENT_BYTES + ((size_t)open + 2) * EXIT_BYTES;
}

INLINE bool has_room(const struct trace_block *block, size_t more)
{
	return block && !block->is_full &&
	       sizeof(*block) + load_relaxed(&block->used) + more + room_needed(block->open) <=
		       load_relaxed(&block->size);
}

static bool next_block(struct track *track, uint64_t ticks)
{
	const struct trace_block *old = track->block;
	const struct thread *thread = track->recorder.thread;
	uint32_t open = old ? old->open : 0;
	size_t size = old ? 2 * (size_t)old->size : FIRST_BLOCK_BYTES, most = trace_log.size / 64;

	if (most > USUAL_BLOCK_BYTES)
		most = USUAL_BLOCK_BYTES;
	if (size > most)
		size = most;
	if (size < 2 * room_needed(open)) /* that room is wasted in all but a thread's last block */
		size = 2 * room_needed(open);

	struct trace_block *block = take_block(size + room_needed(open));

	if (!block)
		return false;
	block->thread = thread->number;
	block->tid = (uint32_t)thread->tid;
	block->labels = thread->labels;
	block->first_ticks = block->last_ticks = old ? old->last_ticks : ticks;
	block->open = open;
	store_release(&block->type, TRACE_EVENTS);
	track->block = block;
	return true;
}

static void mark_if_full(struct trace_block *block, uint64_t ticks)
{
	if (block && is_exhausted) {
		block->is_full = true;
		publish(block, put_event(block, TRACE_FULL, ticks));
	}
}

static RARE struct trace_block *make_room(struct track *track, uint32_t site, uint64_t ticks)
{
	struct trace_block *block = track->block;

	if (!block || !block->is_full) {
		if (describe(site) && (has_room(block, 0) || next_block(track, ticks)))
			return track->block;
		mark_if_full(block, ticks);
	}
	store_relaxed(&track->dropped, load_relaxed(&track->dropped) + 1);
	return NULL;
}

/* The block for an event that names `site`. Returns NULL if there is no room, and counts the event as
 * dropped. */
INLINE struct trace_block *block_for(struct track *track, uint32_t site, uint64_t ticks)
{
	struct trace_block *block = track->block;

	if (likely(has_room(block, 0) && site && load_acquire(&described[site % DESCRIBED_SLOTS]) == site))
		return block;
	return make_room(track, site, ticks);
}

/* A signal handler may longjmp() out of trace_enter() or trace_exit(). The order of their steps ensures that
 * block->open is then too low, and never too high. */
void trace_enter(struct thread *thread, uint32_t site, uint64_t ticks)
{
	struct track *track = track_of(thread);

	if (unlikely(track->skipped)) {
		track->skipped++;
		store_relaxed(&track->dropped, load_relaxed(&track->dropped) + 1);
		return;
	}
	struct trace_block *block = block_for(track, site, ticks);

	if (unlikely(!block)) {
		track->skipped = 1;
		return;
	}
	publish(block, trace_put_number(put_event(block, TRACE_ENTER, ticks), site));
	atomic_signal_fence(memory_order_seq_cst);
	block->open++;
}

void trace_exit(struct thread *thread, uint32_t site, uint64_t ticks)
{
	struct track *track = track_of(thread);
	struct trace_block *block = track->block;

	if (unlikely(track->skipped)) {
		track->skipped--;
	} else if (likely(block && block->open)) {
		block->open--;
		publish(block, put_event(block, TRACE_EXIT, ticks));
	} else if ((block = block_for(track, site, ticks))) {
		publish(block, trace_put_number(put_event(block, TRACE_EXIT_UNLOGGED, ticks), site));
	}
}

void trace_suspend(struct thread *thread, uint32_t site, uint64_t ticks)
{
	struct track *track = track_of(thread);
	const struct trace_block *block = track->block;

	track->suspended.block = !track->skipped && block && block->open ? block : NULL;
	if (track->suspended.block) {
		track->suspended.site = site;
		track->suspended.start = load_relaxed(&block->used);
		track->suspended.last_ticks = block->last_ticks;
	}
	trace_exit(thread, site, ticks);
	track->suspended.end = block ? load_relaxed(&block->used) : 0;
}

bool trace_resume(struct thread *thread, uint32_t site, uint64_t ticks)
{
	struct track *track = track_of(thread);
	struct trace_block *block = track->block;

	if (!block || track->suspended.block != block || track->suspended.site != site || track->skipped ||
	    track->suspended.end != load_relaxed(&block->used) ||
	    clock_span_ns(clock_between(block->last_ticks, ticks)) > RESUME_WITHIN_NS)
		return false;
	track->suspended.block = NULL;
	publish(block, block->data + track->suspended.start);
	block->last_ticks = track->suspended.last_ticks;
	atomic_signal_fence(memory_order_seq_cst);
	block->open++;
	return true;
}

/* A message is spelt as the entry of a region with the id 0. */
void trace_message(struct thread *thread, const struct trace_message *message, uint64_t ticks)
{
	struct track *track = track_of(thread);
	const uint64_t fields[] = { 0,
				    message->kind,
				    message->number,
				    message->members,
				    message->serial,
				    message->peer,
				    message->tag,
				    message->bytes };

	if (track->skipped || !track->block || track->block->is_full)
		return;
	if (!has_room(track->block, MESSAGE_BYTES) && !next_block(track, ticks)) {
		mark_if_full(track->block, ticks);
		store_relaxed(&track->dropped, load_relaxed(&track->dropped) + 1);
		return;
	}
	if (!load_relaxed(&trace_log.has_messages))
		trace_log.has_messages = true;

	uint8_t *out = put_event(track->block, TRACE_ENTER, ticks);

	for (size_t i = 0; i < (message->kind <= TRACE_IRECV ? COUNT(fields) : 3); i++)
		out = trace_put_number(out, fields[i]);
	publish(track->block, out);
}

bool trace_define_members(uint32_t id, const void *fields, size_t size)
{
	struct trace_block *block = take_block(TRACE_NUMBER_BYTES + size);

	if (block) {
		block->used = (uint32_t)((uint8_t *)mempcpy(trace_put_number(block->data, id), fields, size) -
					 block->data);
		store_release(&block->type, TRACE_MEMBERS);
	}
	return block;
}

uint64_t trace_dropped(void)
{
	uint64_t dropped = 0;

	FOR_EACH_THREAD(thread)
		dropped += track_of(thread)->dropped;
	return dropped;
}

/* Returns CLOCK_REALTIME less CLOCK_MONOTONIC. It takes the quickest of a few readings, since an error here
 * would shift this process against the others in the timeline. */
static uint64_t read_epoch_offset(void)
{
	uint64_t offset = 0, least_gap = UINT64_MAX;

	for (int i = 0; i < 3; i++) {
		uint64_t before = sys_clock_ns(CLOCK_MONOTONIC), now = sys_clock_ns(CLOCK_REALTIME);
		uint64_t gap = sys_clock_ns(CLOCK_MONOTONIC) - before;

		if (gap < least_gap) {
			least_gap = gap;
			offset = now - (before + gap / 2);
		}
	}
	return offset;
}

static void map_log(void)
{
	uint64_t wanted = process.options.trace_bytes ? process.options.trace_bytes : DEFAULT_BYTES;

	trace_log.size = 0;
	described = pages_map_sparse(DESCRIBED_SLOTS * sizeof(*described));
	for (uint64_t size = wanted; described && size >= LEAST_BYTES && !trace_log.size; size /= 2) {
		trace_log.memory = pages_map_sparse(size - TRACE_FRAMING_BYTES);
		if (!trace_log.memory)
			continue;
		trace_log.size = size - TRACE_FRAMING_BYTES;
		if (size < wanted)
			log_warning("there is memory for only %lu of the %lu bytes of --trace-size", size,
				    wanted);
	}
}

static void begin_log(bool in_fork)
{
	/* A signal handler that forks may return into a hook, which goes on writing to the old log. So that
	 * child gets a new one. */
	if (!trace_log.size || (in_fork && recorder_is_in_hook())) {
		map_log();
	} else {
		pages_clear(trace_log.memory, trace_log.size);
		pages_clear((void *)described, DESCRIBED_SLOTS * sizeof(*described));
	}
	FOR_EACH_THREAD(thread) {
		track_of(thread)->block = NULL;
		track_of(thread)->suspended.block = NULL;
		track_of(thread)->skipped = 0;
		track_of(thread)->dropped = 0;
	}
	free_from = 0;
	is_exhausted = false;
	trace_log.has_messages = false;
	trace_log.generation++;
	trace_log.epoch_offset_ns = read_epoch_offset();
	trace_log.begin_ticks = clock_ticks();
}

static bool start(void)
{
	begin_log(false);
	return true;
}

static void thread_begin(struct recorder *recorder, const struct thread_origin *origin)
{
	struct track *track = (struct track *)recorder;

	if (origin->is_first && process.forked && process.options.keep_on_fork)
		begin_log(true); /* the child's trace must not repeat the parent's events */
	track->block = NULL;
	track->skipped = 0;
}

/* The thread may have been renamed since its last block was begun. */
static void thread_end(struct recorder *recorder)
{
	struct trace_block *block = ((struct track *)recorder)->block;

	if (block)
		block->labels = labels_of_thread(recorder->thread->number);
}

static void settle(bool wholly)
{
	if (wholly)
		clock_calibrate();
}

static void review(void)
{
	if (trace_dropped())
		log_warning("the trace is full, and lacks the later hits of regions; raise --trace-size");
}

static bool has_data(void)
{
	return free_from != 0;
}

struct profiler trace_profiler = {
	.recorder_bytes = sizeof(struct track),
	.uses_clock = true,
	.start = start,
	.thread_begin = thread_begin,
	.thread_end = thread_end,
	.settle = settle,
	.review = review,
	.reset = begin_log,
	.has_data = has_data,
	.after_dump = trace_file_write,
	.dump_removed = trace_file_remove,
};
