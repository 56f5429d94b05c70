#include "navigator/base/attempt.h"

#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/mman.h>

#include "analyse/base/array.h"

/* The flame graph of millions of nodes stays within QUICK_BYTES, and takes some 20 ms. */
enum { MEGABYTE = 1 << 20, QUICK_BYTES = 16 * MEGABYTE };

/* Under a limit on memory, an attempt gives up while this much is still free. A patient one thus leaves room
 * for quick ones, and both leave room for the threads of new connections and for the libraries' own blocks.
 */
enum { QUICK_SPARE_BYTES = 16 * MEGABYTE, PATIENT_SPARE_BYTES = 48 * MEGABYTE };

struct block {
	void *address; /* the key */
	bool is_live;
};

/* The blocks of an attempt, or of a part of it under attempt_keep(). */
struct ledger {
	TABLE(struct block) blocks;
	struct ledger *outer;
};

static _Thread_local struct {
	struct ledger *ledger; /* NULL outside an attempt */
	struct attempt_cleanup *cleanups;
	enum attempt_pace pace;
	size_t charged_bytes, unchecked_bytes;
	void *unnoted; /* the block for which the ledger is making room, or NULL */
	jmp_buf start;
} attempt;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
void *__real_xmalloc(size_t size), *__real_xcalloc(size_t count, size_t size),
	*__real_xrealloc(void *old, size_t size);
void __real_xmalloc_failed(size_t size), __real_free(void *address);
void *__wrap_xmalloc(size_t size), *__wrap_xcalloc(size_t count, size_t size),
	*__wrap_xrealloc(void *old, size_t size);
void __wrap_xmalloc_failed(size_t size), __wrap_free(void *address);

static void close_ledger(bool frees_blocks)
{
	struct ledger *ledger = attempt.ledger;
	for (uint32_t i = 0; frees_blocks && i < ledger->blocks.count; i++)
		if (ledger->blocks.items[i].is_live)
			__real_free(ledger->blocks.items[i].address);
	__real_free(ledger->blocks.items);
	__real_free(ledger->blocks.index.slots);
	attempt.ledger = ledger->outer;
}

static _Noreturn void abandon(void)
{
	__real_free(attempt.unnoted);
	attempt.unnoted = NULL;
	for (struct attempt_cleanup *cleanup; (cleanup = attempt.cleanups);) {
		attempt_pop();
		cleanup->run(cleanup->context);
	}
	while (attempt.ledger)
		close_ledger(true);
	if (attempt.pace != ATTEMPT_QUICK)
		malloc_trim(0);
	longjmp(attempt.start, 1);
}

void attempt_keep(attempt_fn *work, void *context)
{
	struct ledger ledger = { .outer = attempt.ledger };
	if (attempt.ledger)
		attempt.ledger = &ledger;
	work(context);
	if (attempt.ledger)
		close_ledger(false);
}

static bool run_work(enum attempt_pace pace, attempt_fn *work, void *context)
{
	struct ledger ledger = { 0 };
	attempt = (typeof(attempt)){ &ledger, .pace = pace };
	if (setjmp(attempt.start))
		return false;
	work(context);
	close_ledger(false);
	return true;
}

bool attempt_run(enum attempt_pace pace, attempt_fn *work, void *context)
{
	static pthread_rwlock_t company = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
	if (pace == ATTEMPT_QUICK)
		return run_work(pace, work, context);
	(pace == ATTEMPT_ALONE ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&company);
	const bool is_done = run_work(pace, work, context);
	pthread_rwlock_unlock(&company);
	return is_done;
}

bool attempt_is_quick(void)
{
	return attempt.ledger && attempt.pace == ATTEMPT_QUICK;
}

void attempt_take_long(void)
{
	if (attempt_is_quick())
		abandon();
}

void attempt_charge(size_t bytes)
{
	if (bytes > QUICK_BYTES || (attempt.charged_bytes += bytes) > QUICK_BYTES)
		attempt_take_long();
}

void attempt_lack_memory(void)
{
	if (attempt.ledger)
		abandon();
}

void attempt_push(struct attempt_cleanup *cleanup, attempt_fn *run, void *context)
{
	*cleanup = (struct attempt_cleanup){ run, context, attempt.cleanups };
	attempt.cleanups = cleanup;
}

void attempt_pop(void)
{
	attempt.cleanups = attempt.cleanups->earlier;
}

/* Abandons the attempt unless it may have so many more bytes. It looks at the free memory once per megabyte,
 * with a mapping that is never touched. */
static void ask_for(size_t bytes)
{
	if (attempt.unnoted)
		return;
	attempt_charge(bytes);
	if ((attempt.unchecked_bytes += bytes) < MEGABYTE)
		return;
	const size_t size = bytes + (attempt_is_quick() ? QUICK_SPARE_BYTES : PATIENT_SPARE_BYTES);
	void *room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (room == MAP_FAILED)
		abandon();
	munmap(room, size);
	attempt.unchecked_bytes = 0;
}

/* Takes the result of an allocation. The ledger's own table is allocated through here too, and is not noted.
 */
static void *note(void *address)
{
	if (!address)
		abandon();
	if (!attempt.unnoted) {
		attempt.unnoted = address;
		table_entry(&attempt.ledger->blocks, &(struct block){ .address = address }, sizeof address)
			->is_live = true;
		attempt.unnoted = NULL;
	}
	return address;
}

/* Returns NULL for a block that is not the attempt's. */
static struct block *find_block(void *address)
{
	for (struct ledger *ledger = attempt.ledger; address && !attempt.unnoted && ledger;
	     ledger = ledger->outer) {
		struct block *block = table_find(&ledger->blocks, &address, sizeof address);
		if (block && block->is_live)
			return block;
	}
	return NULL;
}

void *__wrap_xmalloc(size_t size)
{
	if (!attempt.ledger)
		return __real_xmalloc(size);
	ask_for(size);
	return note(malloc(size ?: 1));
}

void *__wrap_xcalloc(size_t count, size_t size)
{
	if (!attempt.ledger)
		return __real_xcalloc(count, size);
	ask_for(count * size);
	return note(calloc(count ?: 1, size ?: 1));
}

void *__wrap_xrealloc(void *old, size_t size)
{
	if (!attempt.ledger)
		return __real_xrealloc(old, size);
	const size_t old_size = malloc_usable_size(old);
	ask_for(size > old_size ? size - old_size : 0);
	struct block *block = find_block(old);
	void *address = realloc(old, size ?: 1);
	if (address && block)
		block->is_live = false;
	return note(address);
}

void __wrap_xmalloc_failed(size_t size)
{
	attempt_lack_memory();
	__real_xmalloc_failed(size);
}

void __wrap_free(void *address)
{
	struct block *block = find_block(address);
	if (block)
		block->is_live = false;
	__real_free(address);
}
/* NOLINTEND(bugprone-reserved-identifier) */
