#include "analyse/base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "analyse/base/strings.h"
#include "analyse/base/text.h"

enum { QUIET_MS = 1000, REDRAW_MS = 200 };

static _Thread_local struct {
	bool verbose, live, drawn;
	int64_t start_ms, next_ms;
	char step[64]; /* short, since a line that wraps cannot be erased */
} progress;

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void progress_enable(bool verbose)
{
	progress.verbose = verbose;
	progress.live = !verbose && isatty(STDERR_FILENO);
	progress.start_ms = now_ms();
	progress.next_ms = progress.start_ms + QUIET_MS;
}

void progress_step(const char *action, const char *object)
{
	if (progress.verbose) {
		fprintf(stderr, "%7.3f s  %s", (double)(now_ms() - progress.start_ms) / 1000, action);
		text_put_line(" ", object, stderr);
	}
	if (progress.live) {
		snprintf(progress.step, sizeof(progress.step), "%s %s", action, path_base(object));
		progress_update(0, 0);
	}
}

void progress_update(uint64_t done, uint64_t total)
{
	if (!progress.live || now_ms() < progress.next_ms)
		return;
	progress.next_ms = now_ms() + REDRAW_MS;
	progress.drawn = true;
	fputc('\r', stderr);
	text_put(progress.step, stderr);
	if (total)
		fprintf(stderr, ": %.0f%%", 100 * (double)done / (double)total);
	fputs("\033[K", stderr);
}

void progress_end(void)
{
	if (progress.drawn)
		fputs("\r\033[K", stderr);
	progress.drawn = progress.live = false;
}
