/* journal.c - enters the events of the journal, and passes it from thread to thread. */
#include "lib/modes/heap/journal.h"

#include "lib/base/sys.h"
#include "lib/process/process.h"
#include "lib/record/threads.h"

#include <string.h>

/* journal_claim is the address of a recorder plus one of these. Its holder pays for no atomic instruction;
 * other threads wait RECORDER_STORE_DRAIN_NS instead, and then go by the recorders' `busy`. */
enum stage {
	HELD,
	SOUGHT, /* the recorder will have it, unless another thread's hook comes first and clears the claim */
	RECALLED, /* another thread waits for it to be emptied */
	CLOSING,  /* one of the two is emptying it */
	STAGES
};

#define QUIET_NS NS_PER_MS        /* for which a claim stays SOUGHT */
#define RETRY_NS (50 * NS_PER_MS) /* between claims, since taking one back may stop a thread for 0.1 ms */

_Static_assert(QUIET_NS >= RECORDER_STORE_DRAIN_NS, "`busy` is read at its end");

HOT_DATA _Atomic uintptr_t journal_claim;
_Alignas(64) struct journal journal;

static _Atomic uint64_t retry_ns;
static _Atomic bool is_forbidden;

static struct heap_recorder *holder_of(uintptr_t claim)
{
	return (struct heap_recorder *)(claim - claim % STAGES);
}

static bool change_claim(uintptr_t from, uintptr_t to)
{
	return atomic_compare_exchange_strong(&journal_claim, &from, to);
}

/* Sampled blocks are too few to gain. --dump-on-growth needs each change at its moment, and the child of -pk
 * would need the events of a thread that it does not have. */
void journal_start(void)
{
	const struct options *options = &process.options;

	is_forbidden = options->sample_bytes || options->growth_bytes || options->keep_on_fork;
}

void journal_reset(void)
{
	journal.for_tree = journal.for_table = 0;
	journal.progress = (struct journal_progress){ 0 };
	journal_claim = retry_ns = 0;
}

static NOINLINE void find_records(struct heap_recorder *self)
{
	struct walk *walk = &self->recorder.walk;
	struct trail *trail = &journal.trail;

	for (uint64_t left = journal.for_tree; left; left &= left - 1)
		tree_prefetch(&walk->tree, trail->frames[journal.events[__builtin_ctzll(left)].leaf].hash);
	for (uint64_t left = journal.for_tree; left;) {
		struct journal_event *event = &journal.events[__builtin_ctzll(left)];

		journal.for_tree = left &= left - 1;
		event->record = record_of(self, trail_path(trail, &walk->tree, event->leaf));
	}
	if (trail->used > TRAIL_FRAMES / 2)
		walk_empty_trail(walk, trail);
}

/* Counts the events before `end`. A peak lasts until the next release, so only there and at the end is the
 * total compared with it. */
static NOINLINE void enter_in_records(struct heap_recorder *self, const struct journal_event *end)
{
	struct heap_batch *batch = &self->batch;
	const struct journal_event *event = &journal.events[journal.progress.counted];
	int64_t room = heap_total_room();

	/* While the stack cache pays, there are few records in use. */
	for (const struct journal_event *later = event; !self->recorder.walk.cache && later < end; later++)
		prefetch_record(later->record);
	for (; event < end; event++) {
		const struct amount amount = { 1, event->size };
		struct heap_record *record = heap_record_at(event->record);

		journal.progress.counted++;
		if (unlikely(!event->record)) {
			if (event->kind == JOURNAL_ALLOCATION)
				profiler_lose(&heap_profiler, LOSS_NO_MEMORY, 1);
			continue;
		}
		if (event->kind == JOURNAL_ALLOCATION) {
			count_allocation_in(self, record, amount.bytes, amount);
			batch->pending_bytes += (int64_t)event->size;
		} else {
			if (batch->pending_bytes > room) {
				heap_total_flush(batch);
				room = heap_total_room();
			}
			count_release_in(self, record, event->address,
					 event->kind == JOURNAL_RELEASE_OF_LATEST, amount);
			batch->pending_bytes -= (int64_t)event->size;
		}
	}
	heap_total_flush(batch);
}

INLINE void enter_allocation(struct heap_recorder *self, struct journal_event *event)
{
	struct block stale;

	stale.record = 0;
	if (unlikely(!event->record || !blocks_add((uintptr_t)event->address,
						   (struct block){ event->size, event->record }, &stale)))
		event->record = 0;
	if (unlikely(stale.record)) {
		enter_in_records(self, event); /* one of those may be its allocation */
		heap_count_stale(self, stale);
	}
}

INLINE void enter_release(struct heap_recorder *self, struct journal_event *event)
{
	const struct block block = remove_block(event->address);

	event->size = block.size;
	event->record = block.record;
	self->batch.clock_credit -= (int64_t)block.size;
}

static NOINLINE void enter_in_table(struct heap_recorder *self)
{
	for (uint64_t left = journal.for_table; left; left &= left - 1)
		blocks_prefetch((uintptr_t)journal.events[__builtin_ctzll(left)].address);
	for (uint64_t left = journal.for_table; left;) {
		struct journal_event *event = &journal.events[__builtin_ctzll(left)];

		journal.for_table = left &= left - 1;
		if (event->kind == JOURNAL_ALLOCATION)
			enter_allocation(self, event);
		else
			enter_release(self, event);
	}
}

/* The table needs the records of the allocations, and names those of the releases. */
void journal_enter_all(struct heap_recorder *holder)
{
	find_records(holder);
	enter_in_table(holder);
	enter_in_records(holder, &journal.events[journal.progress.count]);
	journal.progress = (struct journal_progress){ 0 };
}

static void close_recalled(uintptr_t claim)
{
	if (change_claim(claim, claim - RECALLED + CLOSING)) {
		journal_enter_all(holder_of(claim));
		store_release(&journal_claim, 0);
	}
}

/* The holder has been stopped inside a hook, or has left it by longjmp(). If it goes on after all, it still
 * takes the locks of the table, so that stays whole. */
static void abandon(uintptr_t claim)
{
	is_forbidden = true;
	if (change_claim(claim, 0))
		profiler_lose(&heap_profiler, LOSS_INTERRUPTED,
			      journal.progress.count - journal.progress.counted);
}

/* No claim can become HELD while the caller is in its hook, so one wait for the stores is enough. */
static void take_away(struct heap_recorder *self)
{
	bool has_waited = false;
	unsigned rounds = 0;

	for (uintptr_t claim; (claim = load_acquire(&journal_claim));) {
		const struct heap_recorder *holder = holder_of(claim);
		const enum stage stage = claim % STAGES;

		if (stage == SOUGHT || stage == HELD) {
			change_claim(claim, stage == HELD ? claim + RECALLED : 0);
		} else if (stage == RECALLED &&
			   (holder == self || (has_waited && !load_acquire(&holder->recorder.busy)))) {
			close_recalled(claim);
		} else if (stage == RECALLED && !has_waited) {
			sys_sleep_ns(RECORDER_STORE_DRAIN_NS);
			has_waited = true;
		} else if (!lock_backoff(&rounds)) {
			abandon(claim);
		}
	}
}

void journal_clear_slowly(struct heap_recorder *self)
{
	const uintptr_t claim = load_acquire(&journal_claim);

	if (claim == (uintptr_t)self && journal.progress.count)
		journal_enter_all(self);
	else if (claim != (uintptr_t)self && claim != (uintptr_t)self + SOUGHT)
		take_away(self);
}

void journal_give_up(struct heap_recorder *self)
{
	if (holder_of(load_acquire(&journal_claim)) == self)
		take_away(self);
}

void journal_forbid(struct heap_recorder *self)
{
	if (!load_relaxed(&is_forbidden))
		is_forbidden = true;
	journal_give_up(self);
}

/* A holder that is still inside its hook, as when a signal handler writes the dump, keeps its events. The
 * dump then shows the moment before them. */
void journal_settle(void)
{
	const uintptr_t claim = load_acquire(&journal_claim);

	if (claim && claim % STAGES == HELD && !holder_of(claim)->recorder.busy &&
	    change_claim(claim, claim + CLOSING)) {
		journal_enter_all(holder_of(claim));
		change_claim(claim + CLOSING, claim);
	}
}

static bool is_alone(const struct heap_recorder *self)
{
	FOR_EACH_THREAD(thread) {
		const struct recorder *recorder = threads_recorder(thread, &heap_profiler);

		if (recorder != &self->recorder && load_acquire(&recorder->busy))
			return false;
	}
	return true;
}

void journal_seek(struct heap_batch *batch, uint64_t now_ns)
{
	struct heap_recorder *self = heap_thread.recorder;
	const uintptr_t claim = load_relaxed(&journal_claim), held = (uintptr_t)self;
	uint64_t due_ns = load_relaxed(&retry_ns);

	if (!self || batch != &self->batch)
		return;
	if (!claim && now_ns >= due_ns && !is_forbidden &&
	    atomic_compare_exchange_strong(&retry_ns, &due_ns, now_ns + RETRY_NS)) {
		if (change_claim(0, held + SOUGHT))
			batch->sought_ns = process_age_ns();
	} else if (claim == held + SOUGHT && now_ns >= batch->sought_ns + QUIET_NS) {
		walk_empty_trail(&self->recorder.walk, &journal.trail);
		memset(journal.released, 0, sizeof(journal.released));
		change_claim(claim, is_alone(self) && !is_forbidden ? held : 0);
	}
}
