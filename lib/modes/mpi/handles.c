/* handles.c - a hash table of notes, with linear probing. It grows with the handles that are alive at one
 * time, for each of which MPI itself keeps far more. */
#include "lib/modes/mpi/handles.h"

#include "lib/base/lock.h"
#include "lib/base/pages.h"
#include "lib/process/log.h"

enum { FIRST_SLOTS = 64 };

struct slot {
	mpi_handle handle;
	enum mpi_handle_kind kind; /* 0 in a free slot */
	struct mpi_note note;
};

_Atomic uint64_t mpi_frees;
struct mpi_freed mpi_freed[1 << MPI_FREED_BITS];

static struct lock lock;
static struct slot *slots;
static size_t capacity, used;

void mpi_note_free(mpi_handle handle)
{
	struct mpi_freed *slot = mpi_freed_slot(handle);

	slot->handle = handle;
	atomic_raise(&slot->number, ++mpi_frees);
}

RARE bool mpi_warn_of_free(void)
{
	log_warning("MPI_BYTES lacks calls whose communicator or datatype was freed while they ran");
	return false;
}

static size_t home_of(mpi_handle handle)
{
	return (handle * GOLDEN_RATIO >> 32) & (capacity - 1);
}

/* The handle's slot, or the free one where it belongs. */
static struct slot *find(enum mpi_handle_kind kind, mpi_handle handle)
{
	size_t i = home_of(handle);

	while (slots[i].kind && (slots[i].handle != handle || slots[i].kind != kind))
		i = (i + 1) & (capacity - 1);
	return &slots[i];
}

static RARE bool grow(void)
{
	struct slot *old = slots, *end = old + capacity;
	size_t grown = capacity ? 2 * capacity : FIRST_SLOTS;
	struct slot *fresh = pages_map(grown * sizeof(*fresh));

	if (!fresh)
		return false;
	slots = fresh;
	capacity = grown;
	for (const struct slot *slot = old; slot < end; slot++)
		if (slot->kind)
			*find(slot->kind, slot->handle) = *slot;
	pages_unmap(old, (size_t)(end - old) * sizeof(*old));
	return true;
}

/* Later slots move up, so that no search ends early at the gap. */
static void vacate(struct slot *slot)
{
	size_t mask = capacity - 1, gap = (size_t)(slot - slots);

	for (size_t i = (gap + 1) & mask; slots[i].kind; i = (i + 1) & mask) {
		if (((i - home_of(slots[i].handle)) & mask) >= ((i - gap) & mask)) {
			slots[gap] = slots[i];
			gap = i;
		}
	}
	slots[gap] = (struct slot){ 0 };
	used--;
}

/* Takes the lock, unless it returns NULL. */
static struct slot *open_slot(enum mpi_handle_kind kind, mpi_handle handle, bool may_add)
{
	if (lock_take(&lock)) {
		if ((capacity && (!may_add || 2 * used < capacity)) || grow())
			return find(kind, handle);
		lock_release(&lock);
	}
	log_warning(
		"MPI_BYTES and the trace may lack messages, since there was no memory for MPI's requests");
	return NULL;
}

struct mpi_note mpi_notes_swap(enum mpi_handle_kind kind, mpi_handle handle, const struct mpi_note *note)
{
	struct slot *slot = open_slot(kind, handle, note);

	if (!slot)
		return (struct mpi_note){ 0 };

	struct mpi_note earlier = slot->note;

	if (note) {
		used += !slot->kind;
		*slot = (struct slot){ handle, kind, *note };
		slot->note.is_kept = true;
	} else if (slot->kind) {
		vacate(slot);
	}
	lock_release(&lock);
	return earlier;
}

struct mpi_note mpi_notes_get(enum mpi_handle_kind kind, mpi_handle handle)
{
	const struct slot *slot = open_slot(kind, handle, false);

	if (!slot)
		return (struct mpi_note){ 0 };

	struct mpi_note note = slot->note;

	lock_release(&lock);
	return note;
}

bool mpi_notes_complete(mpi_handle request, uint64_t number)
{
	struct slot *slot = open_slot(HANDLE_REQUEST, request, false);

	if (!slot)
		return false;

	bool is_news = slot->note.number == number;

	if (is_news && slot->note.is_persistent)
		slot->note.number = 0;
	else if (is_news)
		vacate(slot);
	lock_release(&lock);
	return is_news;
}
