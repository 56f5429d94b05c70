/* pools.c - finds the block that a piece lies in, and moves bytes between the two. */
#include "lib/modes/heap/pools.h"

#include "lib/dump/format.h"
#include "lib/lifecycle/control.h"
#include "lib/modes/heap/accounting.h"
#include "lib/modes/heap/journal.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

/* A chunk's entry in the table names one of these in place of its record, so free() of other blocks has
 * nothing to look up. The lock of that entry's bucket guards it. */
struct chunk {
	uintptr_t start;
	uint64_t out, most_out; /* the bytes of its live pieces, and their highest sum */
	uint32_t record, next_spare;
	bool starts_with_new; /* its first piece is live, and is what an operator new has returned */
};

_Static_assert(sizeof(struct chunk) <= offsetof(struct heap_record, owner), "the owner stays null");

/* A piece that is being handed out or taken back. */
struct move {
	struct heap_recorder *self;
	uintptr_t address, start; /* the piece's, and that of the block which is being tried */
	uint64_t size;
	bool is_back;
	uint32_t record; /* of a piece that is taken back, or 0 if it has not been counted */

	bool is_in_chunk, is_at_high;
	struct amount amount; /* what the piece stands for */
};

static struct {
	struct lock lock;
	uint32_t first;
} spare;

static _Atomic uint64_t strays; /* live pieces that lie in no chunk */
static _Atomic bool is_used, has_overlaps;

static struct chunk *chunk_at(uint32_t id)
{
	return (struct chunk *)heap_record_at(id);
}

static uint32_t new_chunk(struct heap_recorder *self, uintptr_t start, uint32_t record)
{
	uint32_t id = 0;

	if (lock_take(&spare.lock)) {
		id = spare.first;
		spare.first = id ? chunk_at(id)->next_spare : 0;
		lock_release(&spare.lock);
	}
	id = id ?: pool_take(&heap_records, &self->recorder.records, sizeof(struct heap_record));
	if (id)
		*chunk_at(id) = (struct chunk){ .start = start, .record = record };
	return id;
}

static void drop_chunk(uint32_t id)
{
	if (lock_take(&spare.lock)) {
		chunk_at(id)->next_spare = spare.first;
		spare.first = id;
		lock_release(&spare.lock);
	}
}

/* With --sample-heap, all pieces of a sampled block are recorded, and have its weight. */
static struct amount amount_of_piece(uint64_t size, struct block chunk)
{
	struct amount whole = heap_amount_of(chunk.size);

	return heap_mode == HEAP_EXACT
		       ? (struct amount){ 1, size }
		       : (struct amount){ whole.count, (uint64_t)((unsigned __int128)size * whole.bytes /
								  heap_size_of(chunk.size)) };
}

/* Pieces that overlap may add up to more than their chunk. */
static uint64_t at_most(uint64_t bytes, struct block chunk)
{
	uint64_t whole = heap_amount_of(chunk.size).bytes;

	return bytes < whole ? bytes : whole;
}

static uint32_t move_if_inside(struct block block, void *argument)
{
	struct move *move = argument;
	uint32_t id = block.record;

	if (move->address - move->start >= heap_size_of(block.size) ||
	    (heap_record_at(id)->owner && (move->is_back || !(id = new_chunk(move->self, move->start, id)))))
		return block.record;

	struct chunk *chunk = chunk_at(id);
	uint64_t before = at_most(chunk->out, block);

	move->is_in_chunk = true;
	move->amount = amount_of_piece(move->size, block);
	/* Bytes leave one side before they reach the other, or the sum could make a false peak. */
	if (move->record)
		heap_count_release(move->self, (const void *)move->address, move->record, move->amount);
	if (move->is_back)
		chunk->out -= move->amount.bytes < chunk->out ? move->amount.bytes : chunk->out;
	else
		chunk->out += move->amount.bytes;
	chunk->starts_with_new &= move->address != chunk->start;
	if (chunk->out > at_most(chunk->out, block) && !load_relaxed(&has_overlaps))
		has_overlaps = true;

	uint64_t now = at_most(chunk->out, block), rise = now > chunk->most_out ? now - chunk->most_out : 0;

	chunk->most_out += rise;
	move->is_at_high = now == chunk->most_out;
	heap_count_handed_out(move->self, chunk->record, heap_size_of(block.size), (int64_t)(now - before),
			      rise);
	return id;
}

static void move_in_chunk(struct move *move)
{
	static THREAD_LOCAL uintptr_t last_chunk;

	move->amount = (struct amount){ 1, move->size };
	move->start = last_chunk;
	blocks_change(move->start, move_if_inside, move);
	if (!move->is_in_chunk && (move->start = blocks_nearest(move->address)))
		blocks_change(move->start, move_if_inside, move);
	if (move->is_in_chunk)
		last_chunk = move->start;
}

static void take_back(struct heap_recorder *self, const void *address)
{
	uintptr_t key = (uintptr_t)address | BLOCKS_PIECE;
	struct lock *bucket = blocks_candidate(key);
	struct block piece = bucket ? blocks_remove(bucket, key) : (struct block){ 0 };
	struct move move = { self, (uintptr_t)address, .size = piece.size, .is_back = true,
			     .record = piece.record };

	if (!piece.record)
		return;
	move_in_chunk(&move);
	if (!move.is_in_chunk) {
		heap_count_release(self, address, piece.record, move.amount);
		strays--;
	}
}

static void hand_out(struct heap_recorder *self, const void *address, size_t size, struct position caller)
{
	struct recorder *recorder = &self->recorder;
	struct move move = { self, (uintptr_t)address, .size = size };

	/* If the caller is an operator new, this keeps its hook from recording the piece as a block too. */
	store_relaxed(&self->last_block, address);
	heap_thread.serial++;
	move_in_chunk(&move);
	if (!move.is_in_chunk && heap_mode == HEAP_SAMPLED)
		return;

	struct block stale, piece = { size, record_of(self, recorder_walk(recorder, caller)) };

	if (!piece.record || !blocks_add(move.address | BLOCKS_PIECE, piece, &stale)) {
		profiler_lose(&heap_profiler, LOSS_NO_MEMORY, 1);
		move_in_chunk(&(struct move){ self, move.address, .size = size, .is_back = true });
		return;
	}
	heap_count_allocation(self, piece.record, size, move.amount);
	if (!move.is_in_chunk)
		strays++;
	/* A pool that fills a new block would otherwise have none of the peak that the block has made. */
	if (move.is_at_high)
		heap_total_renew_peak(&self->batch);
}

static void pool_alloc(void *piece, size_t size)
{
	struct position caller = ARCH_CALLER();
	struct heap_recorder *self = piece && size < BLOCKS_PIECE ? heap_enter(EVENT_NEW) : NULL;

	if (!self)
		return;
	journal_forbid(self);
	take_back(self, piece);
	hand_out(self, piece, size, caller);
	heap_leave(self);
	if (!load_relaxed(&is_used))
		is_used = true;
}

static void pool_free(void *piece)
{
	struct heap_recorder *self =
		blocks_candidate((uintptr_t)piece | BLOCKS_PIECE) ? heap_enter(EVENT_RELEASE) : NULL;

	if (self) {
		take_back(self, piece);
		heap_leave(self);
	}
}

struct ending {
	struct heap_recorder *self;
	struct block chunk;
};

/* `self` is no block's address, so nothing counts as temporary. */
static void release_piece(struct block piece, void *argument)
{
	const struct ending *ending = argument;

	heap_count_release(ending->self, ending->self, piece.record,
			   amount_of_piece(piece.size, ending->chunk));
}

struct block pools_end_chunk(struct heap_recorder *self, struct block block)
{
	const struct chunk chunk = *chunk_at(block.record);
	uintptr_t first = chunk.start | BLOCKS_PIECE;
	struct block stale;

	if (chunk.starts_with_new && blocks_add(chunk.start, block, &stale)) {
		take_back(self, (const void *)chunk.start);
		return (struct block){ 0 };
	}
	blocks_remove_between(first, first + heap_size_of(block.size) - 1, release_piece,
			      &(struct ending){ self, block });
	heap_count_handed_out(self, chunk.record, heap_size_of(block.size),
			      -(int64_t)at_most(chunk.out, block), 0);
	drop_chunk(block.record);
	store_relaxed(&self->last_block, NULL); /* a block that has had pieces is no temporary */
	return (struct block){ block.size, chunk.record };
}

static uint32_t mark_if_chunk(struct block block, void *unused)
{
	(void)unused;
	if (!heap_record_at(block.record)->owner)
		chunk_at(block.record)->starts_with_new = true;
	return block.record;
}

void pools_note_new(const void *block)
{
	struct heap_recorder *self = load_relaxed(&is_used) ? heap_enter(EVENT_RELEASE) : NULL;

	if (self) {
		blocks_change((uintptr_t)block, mark_if_chunk, NULL);
		heap_leave(self);
	}
}

void pools_reset(void)
{
	strays = 0;
	is_used = has_overlaps = false;
}

void pools_write_facts(void)
{
	if (is_used && heap_mode == HEAP_SAMPLED)
		format_plain_fact("warning", "--sample-heap counts the pieces of a pool only if the pool "
					     "takes its memory from the heap");
	if (strays)
		format_plain_fact("warning", "MEM_LIVE has pieces of a pool that lie in no recorded block, "
					     "and those stay live until ipp_pool_free");
	if (has_overlaps)
		format_plain_fact("warning", "the pieces of a pool have added up to more than their block, "
					     "so bytes count twice: call "
					     "ipp_pool_free before a piece's memory is used again");
}

/* With -mo delta the table does not know where a block ends, and a piece has no rounding anyway. */
void pools_start(void)
{
	if (process.options.heap_size == HEAP_SIZE_OVERHEAD)
		return;
	control_interface.pool_alloc = pool_alloc;
	control_interface.pool_free = pool_free;
}
