/* journal.h - lets the hooks of a busy thread put off their work on small blocks. Signal-safe.
 *
 * An allocation needs three cache lines that the host has usually evicted: its path in the tree, its record,
 * and its entry in the table of live blocks. So a hook only walks the stack and adds an event to the journal.
 * When that is full, the lines of all its events are loaded together. The events are then entered in their
 * order, with the same result as if each had been entered at once.
 *
 * That order would be lost between threads, so there is one journal. A thread gets it once it has been the
 * only one in the heap's hooks for a while, and the next hook of any other thread takes it away again. Most
 * processes of a job have several threads, of which only one allocates much. A journal for each thread would
 * also widen the error of the peak, by the megabyte that each could hold back.
 *
 * Except where noted, the caller has entered the recorder `self`. */
#ifndef LIB_MODES_HEAP_JOURNAL_H
#define LIB_MODES_HEAP_JOURNAL_H

#include "lib/modes/heap/counting.h"

enum { JOURNAL_EVENTS = 64, JOURNAL_PLACES = 256 };
enum journal_kind { JOURNAL_ALLOCATION, JOURNAL_RELEASE, JOURNAL_RELEASE_OF_LATEST };

struct journal_event {
	const void *address;
	uint64_t size;
	uint32_t record; /* 0 if it is not known yet, or if the event is not to be counted */
	uint16_t leaf;   /* of its stack in the trail, or 0 */
	uint16_t kind;
};

/* A signal handler may longjmp() out of a hook, so the progress is kept here for the next one. */
struct journal {
	uint64_t for_tree;  /* a bit for each event whose record is yet to be found by its leaf */
	uint64_t for_table; /* and for each one that the table has yet to hear of */
	struct journal_progress {
		uint32_t counted, count;
	} progress;
	/* A block that is freed soon needs no table, provided that the table cannot have a stale one at its
	 * address. These have, for each hash of an address, the last one that was released and is not in use
	 * again, and the event of the last allocation at such an address. */
	const void *released[JOURNAL_PLACES];
	uint8_t allocations[JOURNAL_PLACES];
	struct journal_event events[JOURNAL_EVENTS + 1]; /* the last stays empty */
	struct trail trail;
};

extern HIDDEN struct journal journal;

/* These three need no recorder. journal_settle() enters the events for a dump, while the hooks are frozen. */
void journal_start(void);
void journal_reset(void);
void journal_settle(void);

/* Called now and then for a busy thread, whose batch this is. Takes a step towards getting the journal. */
void journal_seek(struct heap_batch *batch, uint64_t now_ns);

/* Enters the events, for a thread that ends. */
void journal_give_up(struct heap_recorder *self);

/* Ends the use of the journal for good. It follows journal_clear(). */
void journal_forbid(struct heap_recorder *self);

/* The slow paths of the functions below. */
void journal_enter_all(struct heap_recorder *holder);
void journal_clear_slowly(struct heap_recorder *self);

/* Call this before any other use of the table or the records. Enters the events, whoever has them. */
INLINE void journal_clear(struct heap_recorder *self)
{
	if (load_acquire(&journal_claim))
		journal_clear_slowly(self);
}

/* Whether this hook may add an event of that size. One for which the clock is to be read cannot wait, and so
 * no event is entered after a reading that came later than itself. */
INLINE bool journal_is_open(const struct heap_recorder *self, size_t size)
{
	return likely(load_acquire(&journal_claim) == (uintptr_t)self && size < BUCKET_BYTES &&
		      self->batch.clock_credit >= heap_change_cost((int64_t)size));
}

INLINE size_t journal_place(const void *address)
{
	return (uintptr_t)address / 16 % JOURNAL_PLACES;
}

/* Call this for an allocation that does not go through the journal. */
INLINE void journal_pass_over(const struct heap_recorder *self, const void *address)
{
	if (load_relaxed(&journal_claim) == (uintptr_t)self)
		journal.released[journal_place(address)] = NULL;
}

/* Returns the index of the next event. */
INLINE uint32_t journal_make_room(struct heap_recorder *self)
{
	if (unlikely(journal.progress.count == JOURNAL_EVENTS))
		journal_enter_all(self);
	return journal.progress.count;
}

INLINE void journal_add(struct heap_recorder *self, uint32_t index, struct journal_event event,
			bool is_for_table)
{
	self->batch.clock_credit -= heap_change_cost((int64_t)event.size);
	journal.events[index] = event;
	atomic_signal_fence(memory_order_release);
	journal.progress.count = index + 1;
	atomic_signal_fence(memory_order_release);
	journal.for_tree |= (uint64_t)(event.leaf != 0) << index;
	journal.for_table |= (uint64_t)is_for_table << index;
}

INLINE void journal_add_allocation(struct heap_recorder *self, const void *address, size_t size,
				   struct position caller)
{
	struct walk *walk = &self->recorder.walk;
	const uint32_t index = journal_make_room(self);
	struct journal_event event = { address, .size = size, .kind = JOURNAL_ALLOCATION };
	struct path *path = NULL;

	if (recorder_joins(&self->recorder))
		path = join_from_call(&self->recorder, caller.pc, caller.sp, caller.fp, false);
	else if (!(path = walk_cached(walk, caller)) &&
		 likely(walk_keep_from_call(walk, caller.pc, caller.sp, caller.fp)) &&
		 unlikely(!(event.leaf = walk_add_to_trail(walk, &journal.trail))))
		path = walk_kept_path(walk);
	event.record = event.leaf ? 0 : record_of(self, path);
	journal_add(self, index, event, true);

	const size_t place = journal_place(address);

	journal.allocations[place] = journal.released[place] == address ? (uint8_t)index : JOURNAL_EVENTS;
	journal.released[place] = NULL;
}

/* Returns false for a block that may be large, since the timeline must hear of that at once. */
INLINE bool journal_add_release(struct heap_recorder *self, const void *address)
{
	const uint32_t index = journal_make_room(self), earlier = journal.allocations[journal_place(address)];
	const struct journal_event *allocation = &journal.events[earlier];
	struct journal_event event = { address, .kind = JOURNAL_RELEASE +
							(load_relaxed(&self->last_block) == address) };

	if (allocation->address == address && allocation->kind == JOURNAL_ALLOCATION &&
	    journal.for_table >> earlier & 1) {
		journal.for_table &= ~(UINT64_C(1) << earlier);
		event.record = allocation->record;
		event.size = allocation->size;
		event.leaf = allocation->leaf;
		journal_add(self, index, event, false);
	} else if (likely(!(blocks_word((uintptr_t)address) & WORD_SPANS))) {
		journal_add(self, index, event, true);
	} else {
		return false;
	}
	journal.released[journal_place(address)] = address;
	return true;
}

#endif
