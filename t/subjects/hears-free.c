/* hears-free - asks UCX, and with -DWITH_MPI also Open MPI, to report the memory that goes back to the
 * kernel, as their caches of registered memory do. It prints which releases each has heard of. */
#include "t/subjects/subject.h"

#include <sys/mman.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

/* These are declared here, since the linters run without UCX, and Open MPI installs no header for its own. */
enum { UCM_EVENT_VM_UNMAPPED = 1 << 17 };

struct range {
	char *start;
	size_t size;
};

int ucm_set_event_handler(int events, int priority, void (*handler)(int, struct range *, void *),
			  void *argument);
int opal_mem_hooks_register_release(void (*handler)(void *, size_t, void *, bool), void *argument);

enum { BYTES = 64 << 20 };

static char *volatile watched;
static volatile bool ucx_heard, mpi_heard;

static bool is_watched(const char *start, size_t size)
{
	return (uintptr_t)watched - (uintptr_t)start < size;
}

static void tell_ucx(int event, struct range *range, void *unused)
{
	(void)event, (void)unused;
	ucx_heard |= is_watched(range->start, range->size);
}

static __attribute__((unused)) void tell_mpi(void *start, size_t size, void *unused, bool is_from_malloc)
{
	(void)unused, (void)is_from_malloc;
	mpi_heard |= is_watched(start, size);
}

static void *watch(char *block)
{
	CHECK(block && block != MAP_FAILED);
	watched = block + BYTES / 2;
	ucx_heard = mpi_heard = false;
	return block;
}

static void report(const char *release)
{
	printf("%s:%s%s\n", release, ucx_heard ? " ucx" : "", mpi_heard ? " mpi" : "");
}

static FRAME void *mapper(void)
{
	return mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(void)
{
#ifdef WITH_MPI
	CHECK(MPI_Init(NULL, NULL) == MPI_SUCCESS && opal_mem_hooks_register_release(tell_mpi, NULL) == 0);
#endif
	CHECK(ucm_set_event_handler(UCM_EVENT_VM_UNMAPPED, 0, tell_ucx, NULL) == 0);
	free(watch(malloc(BYTES)));
	report("free");
	free(realloc(watch(malloc(BYTES)), BYTES / 4));
	report("realloc");
	CHECK(munmap(watch(mapper()), BYTES) == 0);
	report("munmap");
	CHECK(madvise(watch(mapper()), BYTES, MADV_DONTNEED) == 0);
	report("madvise");
#ifdef WITH_MPI
	MPI_Finalize();
#endif
	return 0;
}
