/* io-costs.c - prints the nanoseconds that each kind of call takes, for t/bench/io.bench. With an argument,
 * the process has had a second thread. */
#include "t/subjects/subject.h"

#include <fcntl.h>

enum { ROUNDS = 40, DEPTH = 12 };

/* The quickest round is the one that others have disturbed least. */
#define MEASURE(title, calls, call)                               \
	do {                                                      \
		double best = 1;                                  \
		for (int round = 0; round < ROUNDS; round++) {    \
			double began = wall_seconds();            \
			for (int i = 0; i < (calls); i++)         \
				keep((void *)(long)(call));       \
			double took = wall_seconds() - began;     \
			best = took < best ? took : best;         \
		}                                                 \
		printf("%s|%.1f\n", title, best * 1e9 / (calls)); \
	} while (0)

static int open_new(void)
{
	static int number;
	char name[16];

	snprintf(name, sizeof(name), "%d", number++);
	return close(open(name, O_RDONLY | O_CREAT, 0600));
}

FRAME static void measure(int depth)
{
	if (depth) {
		measure(depth - 1);
		return;
	}

	char data[64] = { 0 }, *path = realpath(".", NULL);
	int sink = open("/dev/null", O_WRONLY), source = open("/dev/zero", O_RDONLY);
	FILE *output = fdopen(sink, "w"), *input = fdopen(source, "r");

	MEASURE("write", 10000, write(sink, data, sizeof(data)));
	MEASURE("read", 10000, read(source, data, sizeof(data)));
	MEASURE("fwrite", 10000, fwrite(data, 1, sizeof(data), output));
	MEASURE("fread", 10000, fread(data, 1, sizeof(data), input));
	MEASURE("fputc", 10000, fputc('x', output));
	MEASURE("fprintf", 10000, fprintf(output, "%d\n", i));
	MEASURE("fputc and fflush, each", 10000, i % 2 ? fflush(output) : fputc('x', output));
	MEASURE("open and close, by a known path", 1000, close(open(path, O_RDONLY)));
	MEASURE("open and close, by a known relative name", 1000, close(open("0", O_RDONLY | O_CREAT, 0600)));
	MEASURE("open and close of a new file", 50, open_new());
	free(path);
}

static void *idle(void *unused)
{
	return unused;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		join(start(idle, argv));
	measure(DEPTH);
}
