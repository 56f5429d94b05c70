/* faults.c - jobs that each have one known fault, and healthy ones. With -DWITH_MPI it has those of two or
 * more ranks. The scene's argument scales their length. */
#include "t/subjects/subject.h"

#include <fcntl.h>
#include <omp.h>
#include <sys/mman.h>

enum { STEPS = 20 };

/* Of one step. */
static double step_seconds(void)
{
	return 0.03 * (*scene_argument ? strtod(scene_argument, NULL) : 1);
}

#define FOR_EACH_STEP for (int step = 0; step < STEPS; step++)

static FRAME void solve(double steps)
{
	compute(steps * step_seconds());
}

static FRAME void refine(void)
{
	solve(2);
}

static FRAME void write_log(void)
{
	int fd = open("tiny.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	FOR_CPU_SECONDS(step_seconds())
		for (int i = 0; i < 100; i++)
			if (pwrite(fd, "12345678", 8, (off_t)i * 8) != 8)
				FAIL("pwrite");
	close(fd);
}

#ifdef WITH_MPI
#include <mpi.h>

static int rank;

static FRAME void reduce(void)
{
	double own = 1, sum;

	MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static FRAME void healthy(void)
{
	FOR_EACH_STEP
	{
		solve(1);
		reduce();
	}
}

static FRAME void uneven(void)
{
	FOR_EACH_STEP
	{
		solve(1);
		if (rank == 1)
			refine();
		reduce();
	}
}

static FRAME void moving(void)
{
	FOR_EACH_STEP
	{
		solve(step / 5 % 2 == rank % 2 ? 2 : 0.2);
		reduce();
	}
}

static FRAME void halo(void)
{
	char out[8] = "", in[8];

	for (int i = 0; i < (int)(step_seconds() * 2e6); i++)
		MPI_Sendrecv(out, 8, MPI_CHAR, rank ^ 1, 0, in, 8, MPI_CHAR, rank ^ 1, 0, MPI_COMM_WORLD,
			     MPI_STATUS_IGNORE);
}

static FRAME void chatty(void)
{
	FOR_EACH_STEP
	{
		solve(0.3);
		halo();
	}
}

static FRAME void one_writer(void)
{
	FOR_EACH_STEP
	{
		solve(0.5);
		if (!rank)
			write_log();
		reduce();
	}
}

static FRAME void one_sleeper(void)
{
	FOR_EACH_STEP
	{
		solve(0.5);
		if (rank == 1)
			usleep((useconds_t)(step_seconds() * 1e6));
		reduce();
	}
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = { { "one_sleeper", one_sleeper }, { "healthy", healthy },
					       { "uneven", uneven },           { "moving", moving },
					       { "chatty", chatty },           { "one_writer", one_writer } };

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	play_scene(scenes, sizeof(scenes) / sizeof(*scenes), argc, argv);
	return MPI_Finalize();
}
#else
static FRAME void healthy(void)
{
	solve(STEPS);
}

static FRAME void healthy_team(void)
{
	FOR_EACH_STEP
	{
#pragma omp parallel num_threads(2)
		solve(1);
	}
}

static FRAME void uneven_team(void)
{
	FOR_EACH_STEP
	{
#pragma omp parallel num_threads(2) /* the uneven construct */
		solve(omp_get_thread_num() ? 0.2 : 1.5);
#pragma omp parallel num_threads(2)
		solve(0.3);
	}
}

static FRAME void serial_part(void)
{
	FOR_EACH_STEP
	{
		refine();
#pragma omp parallel num_threads(2)
		solve(0.3);
	}
}

static FRAME void critical(void)
{
#pragma omp parallel num_threads(2)
	FOR_EACH_STEP
	{
#pragma omp critical
		solve(0.5);
		solve(0.1);
	}
}

static void in_threads(void *(*routine)(void *))
{
	pthread_t threads[2];

	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, routine, (void *)i);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

static FRAME void *update_table(void *unused)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	FOR_EACH_STEP
	{
		pthread_mutex_lock(&lock);
		solve(0.5);
		pthread_mutex_unlock(&lock);
		solve(0.1);
	}
	return unused;
}

static FRAME void locked(void)
{
	in_threads(update_table);
}

static FRAME void *sleep_for_ever(void *unused)
{
	pause();
	return unused;
}

static FRAME void *even_work(void *unused)
{
	solve(STEPS);
	return unused;
}

/* The first thread only waits, and so does a pool that has nothing to do. */
static FRAME void healthy_pool(void)
{
	pthread_t idle;

	for (int i = 0; i < 4; i++)
		pthread_create(&idle, NULL, sleep_for_ever, NULL);
	in_threads(even_work);
}

static FRAME void *uneven_work(void *number)
{
	solve(5);
	for (int i = 0; number && i < STEPS / 2; i++)
		refine();
	return NULL;
}

static FRAME void uneven_threads(void)
{
	in_threads(uneven_work);
}

static FRAME void uneven_after_team(void)
{
#pragma omp parallel num_threads(2)
	solve(0.3);
	uneven_threads();
}

static FRAME void *drive(void *number)
{
	if (number)
		serial_part();
	return NULL;
}

static FRAME void driven_serial_part(void)
{
	in_threads(drive);
}

static pthread_barrier_t barrier;

static FRAME void *take_turns(void *number)
{
	FOR_EACH_STEP
	{
		solve(step / 5 % 2 == (long)number ? 2 : 0.2);
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static FRAME void moving_threads(void)
{
	pthread_barrier_init(&barrier, NULL, 2);
	in_threads(take_turns);
}

static FRAME void moving_team(void)
{
	FOR_EACH_STEP
	{
#pragma omp parallel num_threads(2)
		solve(step / 5 % 2 == omp_get_thread_num() ? 2 : 0.2);
	}
}

static FRAME void *keep_log(void *unused)
{
	while (usleep((useconds_t)(step_seconds() * 1e6)) == 0)
		solve(0.12);
	return unused;
}

static FRAME void healthy_with_log(void)
{
	pthread_t logger;

	pthread_create(&logger, NULL, keep_log, NULL);
	solve(2 * STEPS);
}

static FRAME void poll_server(void)
{
	usleep((useconds_t)(step_seconds() * 1e6));
}

static FRAME void sleepy(void)
{
	FOR_EACH_STEP
	{
		solve(0.5);
		poll_server();
	}
}

static FRAME void small_writes(void)
{
	FOR_EACH_STEP
	{
		solve(0.5);
		write_log();
	}
}

static FRAME void temporaries(void)
{
	FOR_CPU_SECONDS(STEPS *step_seconds())
		for (size_t i = 0; i < 1000; i++)
			free(malloc(2000 + i));
}

static FRAME void fresh_pages(void)
{
	enum { BYTES = 1 << 20 };

	FOR_CPU_SECONDS(STEPS *step_seconds()) {
		volatile char *pages =
			mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		for (size_t i = 0; i < BYTES; i += 4096)
			pages[i] = 1;
		munmap((void *)pages, BYTES);
	}
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "healthy", healthy },
		{ "healthy_team", healthy_team },
		{ "healthy_pool", healthy_pool },
		{ "uneven_team", uneven_team },
		{ "serial_part", serial_part },
		{ "critical", critical },
		{ "locked", locked },
		{ "uneven_threads", uneven_threads },
		{ "uneven_after_team", uneven_after_team },
		{ "driven_serial_part", driven_serial_part },
		{ "moving_threads", moving_threads },
		{ "moving_team", moving_team },
		{ "healthy_with_log", healthy_with_log },
		{ "sleepy", sleepy },
		{ "small_writes", small_writes },
		{ "temporaries", temporaries },
		{ "fresh_pages", fresh_pages },
	};

	return play_scene(scenes, sizeof(scenes) / sizeof(*scenes), argc, argv);
}
#endif
