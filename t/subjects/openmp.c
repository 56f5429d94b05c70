/* openmp.c - OpenMP's constructs, each with a known cost. Two threads run each region unless it says
 * otherwise. */
#include "lib/ipp.h"
#include "t/subjects/subject.h"

#include <omp.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/wait.h>

static FRAME void work(double seconds)
{
	compute(seconds);
}

static FRAME void take(size_t size)
{
	free(malloc(size));
}

static FRAME void kernel(size_t size)
{
#pragma omp parallel num_threads(3)
	take(size);
}

static FRAME void cheap(void)
{
	kernel(100);
}

static FRAME void dear(void)
{
	kernel(10000);
}

static FRAME void loops(void)
{
#pragma omp parallel for schedule(dynamic) num_threads(2)
	for (int i = 0; i < 50; i++)
		take(10);
#pragma omp parallel for schedule(runtime) num_threads(2)
	for (int i = 0; i < 50; i++)
		take(1000);
}

static FRAME void sections(void)
{
#pragma omp parallel sections num_threads(2)
	{
#pragma omp section
		take(1);
#pragma omp section
		take(20);
#pragma omp section
		take(300);
	}
}

/* The tasks run at a barrier inside the region, at a taskwait and at the region's end. */
static FRAME void tasks(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp single
		for (int i = 0; i < 100; i++) {
#pragma omp task
			take(1);
		}
#pragma omp task
		take(1000);
#pragma omp taskwait
#pragma omp task
		take(100000);
	}
}

static FRAME void nested(void)
{
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
	dear();
	omp_set_max_active_levels(1);
}

/* The compiler ends the outer body with a jump to the runtime. */
static __attribute__((noinline)) void bare_nest(void)
{
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
	take(9);
	omp_set_max_active_levels(1);
}

static FRAME void recursion(int depth)
{
#pragma omp parallel num_threads(2)
	{
		if (depth && !omp_get_thread_num())
			recursion(depth - 1);
		else
			take(7);
	}
}

/* Exact amounts, since they are allocations. */
static FRAME void heap(void)
{
	for (int i = 0; i < 1500; i++) {
		cheap();
		dear();
	}
	loops();
	sections();
	tasks();
	nested();
	bare_nest();
	recursion(100);
}

static FRAME void busy_kernel(double seconds)
{
#pragma omp parallel num_threads(2)
	work(seconds);
}

static FRAME void light(void)
{
	busy_kernel(0.02);
}

static FRAME void heavy(void)
{
	busy_kernel(0.06);
}

static FRAME void callers(void)
{
	for (int i = 0; i < 3; i++) {
		light();
		heavy();
	}
}

static FRAME void nap(double seconds)
{
	for (double end = wall_seconds() + seconds; wall_seconds() < end;)
		usleep(1000);
}

/* In each of the next six, one thread waits for as long as the other sleeps. */
static FRAME void at_end(int sleeper, double seconds)
{
#pragma omp parallel num_threads(2)
	if (omp_get_thread_num() == sleeper)
		nap(seconds);
}

static FRAME void at_barrier(double seconds)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp for
		for (int i = 0; i < 2; i++)
			nap(i * seconds);
		nap(0);
	}
}

static FRAME void at_critical(double seconds)
{
	int is_first = 1;

#pragma omp parallel num_threads(2)
#pragma omp critical
	{
		nap(is_first * seconds);
		is_first = 0; // NOLINT(clang-analyzer-deadcode.DeadStores): the other thread reads it
	}
}

static FRAME void at_lock(double seconds)
{
	omp_lock_t lock;
	int is_first = 1;

	omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
	{
		omp_set_lock(&lock);
		nap(is_first * seconds);
		is_first = 0; // NOLINT(clang-analyzer-deadcode.DeadStores): the other thread reads it
		omp_unset_lock(&lock);
	}
}

static FRAME void at_taskwait(double seconds)
{
	int has_begun = 0;

#pragma omp parallel num_threads(2)
#pragma omp master
	{
#pragma omp task shared(has_begun)
		{
			__atomic_store_n(&has_begun, 1, __ATOMIC_RELAXED);
			nap(seconds);
		}
		while (!__atomic_load_n(&has_begun, __ATOMIC_RELAXED))
			usleep(100);
#pragma omp taskwait
	}
}

static FRAME void serial_part(double seconds)
{
	nap(seconds);
}

static FRAME void waits(void)
{
	const double seconds = 0.15;

	at_end(0, seconds);
	at_end(1, seconds);
	at_barrier(seconds);
	at_critical(seconds);
	at_lock(seconds);
	at_taskwait(seconds);
	serial_part(seconds);
}

static FRAME void marked_kernel(size_t size)
{
#pragma omp parallel num_threads(3)
	{
		take(size);
		IPP_BEGIN(inner);
		take(1);
	}
}

static FRAME void marked(void)
{
	for (int i = 0; i < 10; i++) {
		{
			IPP_BEGIN(solve);
			marked_kernel(100);
		}
		{
			IPP_BEGIN(output);
			marked_kernel(10000);
		}
		marked_kernel(1000000);
	}
}

static FRAME void touch(void)
{
	enum { PAGES = 4000 };
	char *pages =
		mmap(NULL, (size_t)PAGES * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, (size_t)PAGES * 4096, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < PAGES; i++)
		pages[i * 4096] = 1;
}

static FRAME void sleepers(void)
{
#pragma omp parallel num_threads(2)
	{
		touch();
		nap(0.1);
	}
}

/* The body has more arguments than registers under LLVM, and GCC's runtime reads the list of task reductions.
 */
static FRAME void results(void)
{
	volatile long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9;
	long sum = 0, tasks_sum = 0;

#pragma omp parallel num_threads(2) reduction(+ : sum)
	sum += a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f + 1000000 * g + 10000000 * h +
	       100000000 * i;
#pragma omp parallel num_threads(2) reduction(+ : sum)
	sum += a + b + c + d;
#pragma omp parallel num_threads(2) reduction(task, + : tasks_sum)
#pragma omp task in_reduction(+ : tasks_sum)
	tasks_sum += 21;
#pragma omp teams num_teams(2) reduction(+ : sum)
#pragma omp distribute parallel for reduction(+ : sum)
	for (int k = 0; k < 100; k++)
		sum += k;
	printf("%ld %ld\n", sum, tasks_sum);
}

/* It is against the standard, but interpreters do it for errors. Only the opener is in the team. */
static FRAME void jumps(void)
{
	static jmp_buf out;

	for (volatile int i = 0; i < 200; i++) {
		if (!setjmp(out)) {
#pragma omp parallel num_threads(1)
			longjmp(out, 1);
		}
	}
	take(5);
}

static FRAME void forks(void)
{
#pragma omp parallel num_threads(2)
	if (omp_get_thread_num() == 1) {
		pid_t child = fork();

		if (!child) {
			take(5000000);
			_exit(0);
		}
		waitpid(child, NULL, 0);
	}
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = { { "heap", heap },         { "callers", callers },
					       { "waits", waits },       { "marked", marked },
					       { "sleepers", sleepers }, { "results", results },
					       { "jumps", jumps },       { "forks", forks } };

	return play_scene(scenes, sizeof(scenes) / sizeof(*scenes), argc, argv);
}
