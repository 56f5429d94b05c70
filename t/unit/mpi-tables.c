/* mpi-tables.c - seeded random use of --mpi's tables of peers and of handles, against plain arrays. */
// NOLINTBEGIN(bugprone-suspicious-include,misc-unused-parameters)
#include "lib/modes/mpi/handles.c"
#include "lib/modes/mpi/peers.c"

#include <assert.h>
#include <stdlib.h>

enum { RANKS = 100000, HANDLES = 700 };

static const char alone = 1;
const volatile char *single_threaded = &alone;
uint64_t lock_generation = 1;

/* What mpi_peers_write() has written. */
static uint64_t block, numbers[3 * MOST_PEERS + 1];
static size_t number_count;

// clang-format off
void *arena_take_sparse(size_t size) { return calloc(1, size); }
void *pages_map(size_t size) { return calloc(1, size); }
void pages_unmap(void *pages, size_t size) { free(pages); }
bool lock_wait(struct lock *taken, uint64_t *payload) { abort(); }
void log_message(enum log_level level, const char *format, ...) { abort(); }
void format_fact(const char *key) { number_count = 0; }
void format_text(const char *field, const char *text) {}
void format_end_fact(void) {}
void format_number(const char *field, uint64_t number) { block = number; }
void format_signed(char before, int64_t number) { assert(number_count < COUNT(numbers) - 1); numbers[number_count++] = (uint64_t)number; }
// clang-format on

static size_t blocks_in_use(const uint64_t *messages, uint64_t width)
{
	size_t count = 0;

	for (uint64_t rank = 0, last = UINT64_MAX; rank < RANKS; rank++)
		if (messages[rank] && rank / width != last)
			count++, last = rank / width;
	return count;
}

/* Each block has exactly its ranks' sums, and no finer block would fit. */
static void try_peers(unsigned reach, unsigned sends)
{
	uint64_t *messages = calloc(RANKS, sizeof(uint64_t)), *bytes = calloc(RANKS, sizeof(uint64_t));
	struct mpi_peers *peers = NULL;

	for (unsigned i = 0; i < sends; i++) {
		uint32_t rank = (uint32_t)random() % reach, size = (uint32_t)random() % 3 * 1000;

		assert(mpi_peers_add(&peers, rank, size));
		messages[rank]++;
		bytes[rank] += size;
	}
	mpi_peers_write(peers);
	assert(number_count == 3 * blocks_in_use(messages, block));
	assert(block == 1 || blocks_in_use(messages, block / 2) > MOST_PEERS);
	for (uint64_t *item = numbers; item < numbers + number_count; item += 3) {
		for (uint64_t rank = item[0]; rank < item[0] + block && rank < RANKS; rank++)
			item[1] -= messages[rank], item[2] -= bytes[rank];
		assert(item[0] % block == 0 && !item[1] && !item[2]);
	}
}

static void try_handles(void)
{
	static uint64_t model[2][HANDLES];

	for (uint64_t step = 1; step < 200000; step++) {
		const unsigned kind = (unsigned)random() % 2, index = (unsigned)random() % HANDLES;
		const mpi_handle handle = 0x2c000000 + 64 * index;
		const bool stores = random() % 2;

		assert(mpi_notes_get(kind + 1, handle).number == model[kind][index]);
		assert(mpi_notes_swap(kind + 1, handle, stores ? &(struct mpi_note){ .number = step } : NULL)
			       .number == model[kind][index]);
		model[kind][index] = stores ? step : 0;
	}
}

int main(void)
{
	srandom(1);
	try_peers(MOST_PEERS, 50000);
	try_peers(MOST_PEERS + 1, 50000);
	for (int i = 0; i < 20; i++)
		try_peers(1 + (unsigned)random() % RANKS, 1 + (unsigned)random() % 5000);
	try_handles();
	return 0;
}
// NOLINTEND(bugprone-suspicious-include,misc-unused-parameters)
