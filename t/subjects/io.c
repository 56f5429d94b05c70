/* io.c - reads and writes known amounts, for t/870-io.t. */
#include "t/subjects/subject.h"

#include "lib/ipp.h"

#include <aio.h>
#include <dirent.h>
#include <fcntl.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <wchar.h>

static char block[1 << 20];
static volatile size_t hundred = 100; /* so that the fortified functions are called */

static int make(const char *name, size_t bytes)
{
	int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);

	CHECK(fd >= 0 && (!bytes || write(fd, block, bytes) == (ssize_t)bytes));
	return fd;
}

static void put(int fd, size_t bytes)
{
	CHECK(write(fd, block, bytes) == (ssize_t)bytes);
}

FRAME static void posix(void)
{
	struct iovec parts[] = { { block, 60 }, { block, 40 } };
	int fd = make("data", 100), copy = creat("copy", 0600), ends[2];

	CHECK(pwrite(fd, block, 100, 100) + pwritev(fd, parts, 2, 200) + pwritev2(fd, parts, 2, 300, 0) +
		      writev(fd, parts, 2) ==
	      400);
	CHECK(!fsync(fd) && !fdatasync(fd) && !sync_file_range(fd, 0, 0, 0) && !lseek(fd, 0, SEEK_SET));
	CHECK(read(fd, block, hundred) + readv(fd, parts, 2) + pread(fd, block, hundred, 0) +
		      preadv(fd, parts, 2, 0) + preadv2(fd, parts, 2, 0, 0) ==
	      500);
	CHECK(sendfile(copy, fd, &(off_t){ 0 }, 10) + copy_file_range(fd, &(off_t){ 0 }, copy, NULL, 20, 0) ==
	      30);
	CHECK(!pipe(ends) && splice(fd, &(off_t){ 0 }, ends[1], NULL, 5, 0) == 5);
	CHECK(read(copy, block, 1) < 0 && errno == EBADF && open("absent", O_RDONLY) < 0 && errno == ENOENT);
	errno = EDOM;
	CHECK(!close(fd) && !close(copy) && errno == EDOM);
}

/* Each file gets its own number of bytes, and each pipe one. */
static void names(void)
{
	int fd = make("first", 2), ends[2];

	CHECK(!mkdir("in", 0700) && !chdir("in") && !symlink("../first", "link"));
	close(make("first", 3));
	close(make("../in/./first", 4));
	put(open("link", O_WRONLY), 10);
	put(fcntl(fd, F_DUPFD, 100), 100);
	CHECK(dup2(make("odd (\n\377),=;\"\\ name", 5), fd) == fd);
	put(fd, 50);
	put(openat(open("..", O_PATH), "first", O_WRONLY), 1000);
	CHECK(!close(open("../in", O_RDONLY)) && !close(openat(open("..", O_PATH), "in", O_RDONLY)));
	put(openat(open("..", O_PATH), "in", O_TMPFILE | O_WRONLY, 0600), 60);
	put(open(".", O_TMPFILE | O_WRONLY, 0600), 6);
	CHECK((fd = make("gone", 0)) >= 0 && !unlink("gone"));
	put(dup(fd), 8);
	put(memfd_create("memory", 0), 9);
	CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	put(ends[0], 11);
	for (int way = 0; way < 5; way++) {
		CHECK(!pipe(ends) && (fd = open(way == 3 ? "." : "first", O_RDONLY)) >= 0);
		if (way == 0)
			close(fd);
		else if (way == 1)
			syscall(SYS_close, fd);
		else if (way == 2)
			fclose(fdopen(fd, "r"));
		else if (way == 3)
			closedir(fdopendir(fd));
		else
			closefrom(fd);
		CHECK(dup(ends[1]) == fd);
		put(fd, 1);
	}
	if (!vfork()) {
		close(fd);
		_exit(open("first", O_RDONLY) != fd);
	}
	put(fd, 1);
}

FRAME static void header(FILE *stream)
{
	CHECK(fputs("12345\n", stream) >= 0 && fwrite("678\n", 2, 2, stream) == 2);
}

FRAME static void lines(FILE *stream, int count)
{
	for (int i = 0; i < count; i++)
		CHECK(fprintf(stream, "%4d %4.1f\n", i % 1000, 0.5) == 10);
}

FRAME static void characters(FILE *stream)
{
	for (int i = 0; i < 10000; i++)
		putc_unlocked('x', stream);
	fputc('\n', stream);
}

FRAME static void scan(FILE *stream)
{
	int number;
	double half;

	for (int i = 0; i < 1000; i++)
		CHECK(fscanf(stream, "%d %lf", &number, &half) == 2 && number == i && half == 0.5 &&
		      getc(stream) == '\n');
}

FRAME static void read_header(FILE *stream)
{
	char *line = NULL;
	size_t size = 0;

	CHECK(ungetc(getc(stream), stream) == '1' && getline(&line, &size, stream) == 6);
	CHECK(fgets(block, (int)hundred, stream) && !strcmp(block, "678\n"));
	free(line);
}

FRAME static void read_characters(FILE *stream)
{
	while (getc_unlocked(stream) != EOF)
		continue;
}

FRAME static void peek(FILE *stream)
{
	CHECK(fread(block, 1, hundred, stream) == 100);
}

FRAME static void streams(void)
{
	FILE *stream = fopen("text", "w"), *memory = fmemopen(block, 100, "w"),
	     *flushed = fopen("flushed", "w");
	char *text;
	size_t size;

	header(stream), lines(stream, 1000), characters(stream);
	CHECK((stream = freopen("text", "r", stream)));
	read_header(stream), scan(stream), read_characters(stream);
	fclose(stream);
	peek(stream = fopen("text", "r"));
	fclose(stream);
	peek(fopen("text", "r"));
	header(memory), fclose(memory);
	header(memory = open_memstream(&text, &size)), fclose(memory);
	for (int i = 0; i < 500; i++)
		lines(flushed, 1), fflush(flushed);
	header(stdout);
	CHECK(dprintf(make("direct", 0), "%d\n", 12345) == 6 && fputws(L"wide\n", fopen("wide", "w")) >= 0);
	perror("unhooked");
}

/* A seeded mixture of calls on a few streams, with all kinds of buffers. */
static void mixture(void)
{
	FILE *files[3] = { 0 };
	unsigned seed = (unsigned)scene_number();

	for (int i = 0; i < 4000; i++) {
		const int which = rand_r(&seed) % 3, size = rand_r(&seed) % (1 << rand_r(&seed) % 15);
		const char name[] = { (char)('a' + which), 0 };
		FILE **file = &files[which];

		if (!*file && (*file = fopen(name, access(name, F_OK) ? "w+" : size % 2 ? "r+" : "a+")))
			setvbuf(*file, NULL, (int[]){ _IOFBF, _IOFBF, _IOLBF, _IONBF }[size % 4], BUFSIZ);
		fseek(*file, size % 3 ? 0 : size, size % 3 ? SEEK_CUR : SEEK_SET);
		switch (rand_r(&seed) % 9) {
		case 0:
			fwrite(block, 1, (size_t)size, *file);
			break;
		case 1:
			fprintf(*file, "%*d\n", size, i);
			break;
		case 2:
			for (int left = size % 50; left--;)
				putc_unlocked(left, *file);
			break;
		case 3:
			keep((void *)fread(block, 3, (size_t)size, *file));
			break;
		case 4:
			keep(fgets(block, size % 90 + 2, *file));
			break;
		case 5:
			for (int left = size % 50; left--;)
				getc_unlocked(*file);
			break;
		case 6:
			if (getc(*file) != EOF)
				ungetc('?', *file);
			break;
		case 7:
			fflush(size % 2 ? *file : NULL);
			break;
		default:
			fclose(*file);
			*file = NULL;
		}
	}
}

FRAME static void *shared_writer(void *stream)
{
	lines(stream, 20000);
	return NULL;
}

FRAME static void *shared_reader(void *stream)
{
	char line[16];

	while (fgets(line, sizeof(line), stream))
		continue;
	return NULL;
}

static void threads(void)
{
	for (int reads = 0; reads < 2; reads++) {
		FILE *stream = fopen("shared", reads ? "r" : "w");
		pthread_t all[4];

		for (size_t i = 0; i < COUNT(all); i++)
			all[i] = start(reads ? shared_reader : shared_writer, stream);
		for (size_t i = 0; i < COUNT(all); i++)
			join(all[i]);
		fclose(stream);
	}
}

FRAME static void *reopener(void *unused)
{
	for (int i = 0; i < 10000; i++)
		CHECK(!close(open("/dev/null", O_RDONLY)) && !fclose(fopen("/dev/zero", "r")));
	return unused;
}

/* Each thread gets numbers that another has only just closed. */
static void reuse(void)
{
	pthread_t all[4];

	for (size_t i = 0; i < COUNT(all); i++)
		all[i] = start(reopener, NULL);
	for (size_t i = 0; i < COUNT(all); i++)
		join(all[i]);
}

static void reopened(void)
{
	FILE *stream = fopen("old", "w");

	header(stream);
	CHECK(freopen("new", "w", stream));
	lines(stream, 2);
}

FRAME static void at_end(void)
{
	for (int fd = make("empty", 0), i = 0; i < 77; i++)
		CHECK(!read(fd, block, 1));
}

/* It takes enough of the kernel's time for the sampler to read the kernel's symbols. */
static void in_kernel(void)
{
	for (int fd = open("/dev/zero", O_RDONLY); clock() < CLOCKS_PER_SEC * 3 / 4;)
		CHECK(lseek(fd, 0, SEEK_SET) == 0 &&
		      !munmap(mmap(NULL, sizeof(block), PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
			      sizeof(block)));
}

static void many(void)
{
	char name[32];

	CHECK(!mkdir("scratch", 0700) && !mkdir("results", 0700));
	for (int i = 0; i < 3500; i++) {
		snprintf(name, sizeof(name), "scratch/%d", i);
		close(make(name, 1));
	}
	close(make("results/last", 7));
	for (int i = 0; i < scene_number(); i++) {
		snprintf(name, sizeof(name), "results/%d", i);
		CHECK(!mkdir(name, 0700));
		snprintf(name, sizeof(name), "results/%d/out", i);
		close(make(name, 1));
	}
}

static sigjmp_buf escape;
static int waited_on[2];

static void feed(int sig)
{
	(void)sig;
	put(waited_on[1], 1);
}

static void jump(int sig)
{
	siglongjmp(escape, sig);
}

FRAME static void wait_in_read(void (*handler)(int), long microseconds)
{
	signal(SIGALRM, handler);
	CHECK(!pipe(waited_on) &&
	      !setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = microseconds }, NULL));
	CHECK(read(waited_on[0], block, 1) == 1);
}

/* A write at the start, a read that takes the second quarter to the third, and a write at the end. */
static void phases(void)
{
	int fd = make("data", 1000);

	usleep(200000);
	wait_in_read(feed, 400000);
	usleep(200000);
	put(fd, 30);
}

static void dump_and_feed(int sig)
{
	ipp_dump("during.gz");
	usleep(100000);
	feed(sig);
}

static void dumped(void)
{
	wait_in_read(dump_and_feed, 100000);
}

static void slow(void)
{
	for (int fd = make("data", 0), i = 0; i < 600; i++)
		put(fd, 1), usleep(100000);
}

static void killed(void)
{
	wait_in_read(SIG_DFL, 200000);
}

static void abandoned(void)
{
	if (!sigsetjmp(escape, 1))
		wait_in_read(jump, 10000);
	usleep(200000);
}

static void controlled(void)
{
	FILE *stream = fopen("text", "w");

	lines(stream, 7);
	ipp_reset();
	lines(stream, 1);
	ipp_stop();
	lines(stream, 1000);
	ipp_start();
	lines(stream, 2);
	fclose(stream);
}

/* The child flushes its copy of the buffer too. */
static void forks(void)
{
	header(fopen("text", "w"));
	if (fork())
		CHECK(wait(NULL) > 0);
}

static void unflushed(void)
{
	header(fopen("text", "w"));
	_exit(0);
}

static void unseen(void)
{
	int fd = make("data", sizeof(block));
	static struct aiocb request = { .aio_buf = block, .aio_nbytes = 1 };

	request.aio_fildes = fd;
	CHECK(mmap(NULL, sizeof(block), PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED && !aio_read(&request));
	for (int i = 0; i < 8; i++)
		CHECK(syscall(SYS_pwrite64, fd, block, sizeof(block), 0) > 0);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "posix", posix },         { "names", names },         { "streams", streams },
		{ "mixture", mixture },     { "threads", threads },     { "many", many },
		{ "phases", phases },       { "dumped", dumped },       { "slow", slow },
		{ "killed", killed },       { "abandoned", abandoned }, { "controlled", controlled },
		{ "forks", forks },         { "unflushed", unflushed }, { "unseen", unseen },
		{ "reuse", reuse },         { "reopened", reopened },   { "at_end", at_end },
		{ "in_kernel", in_kernel },
	};

	return play_scene(scenes, COUNT(scenes), argc, argv);
}
