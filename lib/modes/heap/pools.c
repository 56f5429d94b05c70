/* pools.c - finds the block that a piece lies in, and moves bytes between the two. */
#include "lib/modes/heap/pools.h"

#include "lib/lifecycle/control.h"
#include "lib/modes/heap/accounting.h"
#include "lib/process/log.h"
#include "lib/process/process.h"

/* A chunk's entry in the table names one of these in place of its record, so free() of other blocks has
 * nothing to look up. The lock of that entry's bucket guards it. */
struct chunk {
	uintptr_t start;
	uint64_t out, most_out; /* the bytes of its live pieces, and their highest sum */
	uint32_t record, next_spare;
};

_Static_assert(sizeof(struct chunk) <= offsetof(struct heap_record, owner), "the owner stays null");

/* A piece that is being handed out or taken back. */
struct move {
	struct heap_recorder *self;
	uintptr_t address, start; /* the piece's, and that of the block which is being tried */
	uint64_t size;
	uint32_t returned; /* the record of a piece that is taken back, or 0 */

	bool is_in_chunk, is_at_high;
	struct amount amount; /* what the piece stands for */
};

static struct {
	struct lock lock;
	uint32_t first;
} spare;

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
	    (heap_record_at(id)->owner && (move->returned || !(id = new_chunk(move->self, move->start, id)))))
		return block.record;

	struct chunk *chunk = chunk_at(id);
	uint64_t before = at_most(chunk->out, block);

	move->is_in_chunk = true;
	move->amount = amount_of_piece(move->size, block);
	/* Bytes leave one side before they reach the other, or the sum could make a false peak. */
	if (move->returned) {
		heap_count_release(move->self, (const void *)move->address, move->returned, move->amount);
		chunk->out -= move->amount.bytes < chunk->out ? move->amount.bytes : chunk->out;
	} else {
		chunk->out += move->amount.bytes;
	}

	uint64_t now = at_most(chunk->out, block), rise = now > chunk->most_out ? now - chunk->most_out : 0;

	chunk->most_out += rise;
	move->is_at_high = now == chunk->most_out;
	heap_count_handed_out(move->self, chunk->record, heap_size_of(block.size), (int64_t)(now - before),
			      rise);
	return id;
}

/* The start of the only block that can hold `address`, or 0. Only a large block can start further back than
 * ENTRY_LARGE. Searching for that is slow, so the answer is kept until there is a new one. */
static uintptr_t nearest_block(uintptr_t address)
{
	static THREAD_LOCAL struct {
		uintptr_t from, start;
		uint64_t large_count;
	} far;
	uintptr_t near = address - address % (ENTRY_LARGE + 1),
		  from = near > ENTRY_LARGE ? near - ENTRY_LARGE : 0;
	uintptr_t start = blocks_last_between(from, address);
	uint64_t large_count = blocks_large_count, largest = blocks_largest;

	if (start || !large_count)
		return start;
	if (far.from != from || far.large_count != large_count) {
		far.start = blocks_last_between(from > largest ? from - largest : 0, from);
		far.from = from;
		far.large_count = large_count;
	}
	return far.start;
}

static void move_in_chunk(struct move *move)
{
	static THREAD_LOCAL uintptr_t last_chunk;

	move->amount = (struct amount){ 1, move->size };
	move->start = last_chunk;
	blocks_change(move->start, move_if_inside, move);
	if (!move->is_in_chunk && (move->start = nearest_block(move->address)))
		blocks_change(move->start, move_if_inside, move);
	if (move->is_in_chunk)
		last_chunk = move->start;
}

static void take_back(struct heap_recorder *self, const void *address)
{
	uintptr_t key = (uintptr_t)address | BLOCKS_PIECE;
	struct lock *bucket = blocks_candidate(key);
	struct block piece = bucket ? blocks_remove(bucket, key) : (struct block){ 0 };
	struct move move = { self, (uintptr_t)address, .size = piece.size, .returned = piece.record };

	if (!piece.record)
		return;
	move_in_chunk(&move);
	if (!move.is_in_chunk)
		heap_count_release(self, address, piece.record, move.amount);
}

static void hand_out(struct heap_recorder *self, const void *address, size_t size, struct position caller)
{
	struct recorder *recorder = &self->recorder;
	struct move move = { self, (uintptr_t)address, .size = size };

	move_in_chunk(&move);
	if (!move.is_in_chunk && heap_mode == HEAP_SAMPLED)
		return;

	struct block stale,
		piece = { size, recorder_record(recorder, walk_from_call(&recorder->walk, caller.pc,
									 caller.sp, caller.fp)) };

	if (piece.record)
		heap_record_at(piece.record)->owner = self;
	if (piece.record && blocks_add(move.address | BLOCKS_PIECE, piece, &stale))
		heap_count_allocation(self, piece.record, size, move.amount);
	else
		profiler_lose(&heap_profiler, LOSS_NO_MEMORY, 1);
	/* A pool that fills a new block would otherwise have none of the peak that the block has made. */
	if (move.is_at_high)
		heap_total_renew_peak(&self->batch);
	store_relaxed(&self->last_block, address);
	heap_thread.serial++;
}

static void warn_of_sampling(void)
{
	static _Atomic bool has_warned;

	if (heap_mode == HEAP_SAMPLED && !load_relaxed(&has_warned) && !atomic_exchange(&has_warned, true))
		log_warning("--sample-heap counts the pieces of a pool only if the pool takes its memory "
			    "from the heap");
}

static void pool_alloc(void *piece, size_t size)
{
	struct position caller = ARCH_CALLER();
	struct heap_recorder *self = piece && size < BLOCKS_PIECE ? heap_enter(EVENT_NEW) : NULL;

	if (!self)
		return;
	take_back(self, piece);
	hand_out(self, piece, size, caller);
	heap_leave(self);
	warn_of_sampling();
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

void pools_release_chunk(struct heap_recorder *self, struct block block)
{
	const struct chunk *chunk = chunk_at(block.record);
	uintptr_t first = chunk->start | BLOCKS_PIECE;
	struct amount rest = heap_amount_of(block.size);

	blocks_remove_between(first, first + heap_size_of(block.size) - 1, release_piece,
			      &(struct ending){ self, block });
	rest.bytes -= at_most(chunk->out, block);
	heap_count_release(self, self, chunk->record, rest);
	drop_chunk(block.record);
}

/* With -mo delta the table does not know where a block ends, and a piece has no rounding anyway. */
void pools_start(void)
{
	if (process.options.heap_size == HEAP_SIZE_OVERHEAD)
		return;
	control_interface.pool_alloc = pool_alloc;
	control_interface.pool_free = pool_free;
}
