/* Reading and writing that is cut short: threads are cancelled inside stdio, handlers write and jump out of
 * reads, and one thread holds a stream's lock while others use streams. */
#include "hazard.h"

#include <fcntl.h>
#include <setjmp.h>
#include <sys/time.h>

static int ends[2], null_fd;
static sigjmp_buf escape;
static volatile sig_atomic_t may_jump, writes;

static void *wait_for_line(void *stream)
{
	char line[8];

	return fgets(line, sizeof(line), stream) ? stream : NULL;
}

static void *print(void *stream)
{
	for (int i = 0; i < 1000; i++)
		CHECK(fprintf(stream, "%d\n", i) > 0);
	return NULL;
}

static void on_alarm(int sig)
{
	int saved_errno = errno;

	writes += write(null_fd, "x", 1) == 1;
	errno = saved_errno;
	if (may_jump)
		siglongjmp(escape, sig);
}

static ssize_t write_through(void *stream, const char *data, size_t size)
{
	return (ssize_t)fwrite(data, 1, size, stream);
}

int main(void)
{
	CHECK(pipe(ends) == 0 && (null_fd = open("/dev/null", O_WRONLY)) >= 0);

	FILE *input = fdopen(ends[0], "r"), *output = fdopen(null_fd, "w"),
	     *filter = fopencookie(output, "w", (cookie_io_functions_t){ .write = write_through });

	for (int i = 0; i < 10; i++) {
		pthread_t thread = start(wait_for_line, input);

		usleep(500);
		CHECK(pthread_cancel(thread) == 0 && join(thread) == PTHREAD_CANCELED);
	}
	flockfile(input);
	join(start(print, filter));
	funlockfile(input);
	CHECK(write(ends[1], "a\n", 2) == 2 && wait_for_line(input) && fclose(filter) == 0);

	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	while (writes < 100) {
		errno = EDOM;
		CHECK(write(null_fd, "y", 1) == 1 && errno == EDOM);
		print(output);
	}
	sigsetjmp(escape, 1);
	may_jump = writes < 200;
	if (may_jump)
		CHECK(read(ends[0], &(char){ 0 }, 1) < 0);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 0 }, { 0, 0 } }, NULL);
	print(output);
	CHECK(fclose(output) == 0);
	return ok();
}
