/* soak SECONDS - 16 threads do at random what the hazards do one at a time. It fails if one of them stalls,
 * or if the resident size goes on growing in the second half. In its first seconds the profile and the
 * program's own arenas are still filling, by about 2 MB a second and in steps, so a short run may grow more.
 */
#include "lib/ipp.h"
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <iconv.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { THREADS = 16, GROWTH_LIMIT_KB = 8 << 10, STALL_SECONDS = 60 };
enum { FILLING_SECONDS = 20, FILLING_LIMIT_KB = 24 << 10 };

static void *_Atomic exchange[4096];
static _Atomic long rounds[THREADS];
static _Atomic int done;

static uint32_t next(uint64_t *random)
{
	*random = *random * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(*random >> 33);
}

static void trade(uint64_t *random)
{
	for (int i = 0; i < 500; i++) {
		void *other = atomic_exchange(&exchange[next(random) % COUNT(exchange)],
					      malloc(next(random) % 2000));

		free(i % 8 ? other : realloc(other, 3000));
	}
}

static FRAME void descend(uint32_t depth)
{
	if (depth)
		descend(depth - 1);
	else
		burn(0.0005);
}

static void recurse(uint64_t *random)
{
	descend(next(random) % 4 * 3000);
}

static int list_object(struct dl_phdr_info *info, size_t size, void *arg)
{
	churn(size + strlen(info->dlpi_name));
	return arg != NULL;
}

static void load(uint64_t *random)
{
	void *plugin = dlopen("libz.so.1", RTLD_NOW);
	void *(*open_file)(const char *, const char *) =
		(void *(*)(const char *, const char *))dlsym(plugin, "gzopen");
	const char *encodings[] = { "UTF-16", "UTF-32", "UTF-7", "EUC-JP" };

	CHECK(open_file && !open_file("/dev/null/none", "r") && dlclose(plugin) == 0);
	CHECK(iconv_close(iconv_open(encodings[next(random) % COUNT(encodings)], "UTF-8")) == 0);
	dl_iterate_phdr(list_object, NULL);
}

static void *short_lived(void *cancels)
{
	burn(0.0003);
	if (cancels)
		pthread_cancel(pthread_self());
	pthread_testcancel();
	return NULL;
}

static void spawn_thread(uint64_t *random)
{
	join(start(short_lived, next(random) % 2 ? random : NULL));
}

static void spawn_process(uint64_t *random)
{
	int status;

	if (next(random) % 16)
		return;
	pid_t pid = fork();

	if (pid == 0) {
		churn(100);
		if (next(random) % 2)
			execl("/bin/true", "true", NULL);
		_exit(0);
	}
	CHECK(waitpid(pid, &status, 0) == pid && status == 0);
}

static void on_signal(int sig)
{
	spin(sig == SIGUSR1 ? 100000 : 0);
}

static void play_with_signals(uint64_t *random)
{
	sigset_t all, before;

	raise(SIGUSR1);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	trade(random);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void on_fibre(void)
{
	descend(20);
}

static void switch_stacks(uint64_t *random)
{
	size_t size = (16 + next(random) % 16) << 12;
	ucontext_t home, fibre;

	CHECK(getcontext(&fibre) == 0);
	fibre.uc_stack.ss_sp = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	fibre.uc_stack.ss_size = size;
	fibre.uc_link = &home;
	makecontext(&fibre, on_fibre, 0);
	CHECK(swapcontext(&home, &fibre) == 0 && munmap(fibre.uc_stack.ss_sp, size) == 0);
}

static void steer(uint64_t *random)
{
	uint32_t choice = next(random) % 500;

	if (choice == 0)
		CHECK(ipp_dump("snapshot.gz") == 0);
	if (choice == 1)
		ipp_reset();
	if (choice == 2) {
		ipp_stop();
		trade(random);
		ipp_start();
	}
}

static void *worker(void *index)
{
	static void (*const deeds[])(uint64_t *) = { trade,         recurse,       load,
						     spawn_thread,  spawn_process, play_with_signals,
						     switch_stacks, steer };
	char stack[32 << 10];
	uint64_t random = (uintptr_t)index;

	CHECK(sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL) == 0);
	for (; !done; rounds[(uintptr_t)index]++)
		deeds[next(&random) % COUNT(deeds)](&random);
	return NULL;
}

static long resident_kb(void)
{
	char line[128] = "";
	FILE *file = fopen("/proc/self/statm", "r");

	CHECK(file && fgets(line, sizeof(line), file) && fclose(file) == 0);
	return strtol(line + strcspn(line, " "), NULL, 10) * (getpagesize() / 1024);
}

int main(int argc, char **argv)
{
	long seconds = argc > 1 ? strtol(argv[1], NULL, 10) : 0, halfway_kb = 0, seen[THREADS] = { 0 },
	     total = 0;
	pthread_t threads[THREADS];

	CHECK(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_ONSTACK },
			NULL) == 0);
	for (uintptr_t i = 0; i < THREADS; i++)
		threads[i] = start(worker, (void *)i);
	for (long second = 1; second <= seconds; second++) {
		CHECK(sleep(1) == 0);
		if (second == (seconds + 1) / 2)
			halfway_kb = resident_kb();
		for (int i = 0; i < THREADS && second % STALL_SECONDS == 0; i++) {
			CHECK(rounds[i] > seen[i]);
			seen[i] = rounds[i];
		}
	}
	long final_kb = resident_kb();

	done = 1;
	for (int i = 0; i < THREADS; i++) {
		join(threads[i]);
		total += rounds[i];
	}
	printf("%ld rounds; resident: %ld kB halfway, %ld kB at the end\n", total, halfway_kb, final_kb);
	CHECK(final_kb - halfway_kb < (seconds / 2 < FILLING_SECONDS ? FILLING_LIMIT_KB : GROWTH_LIMIT_KB));
	return ok();
}
