/* log.c - formats a message in a static buffer, and writes it as one line. */
#include "lib/process/log.h"

#include "lib/base/lock.h"
#include "lib/base/sys.h"
#include "lib/options/run.h"
#include "lib/process/process.h"

#include <limits.h>
#include <string.h>

enum { MAX_WARNINGS = 32, WARNING_BYTES = 1024 };
/* Signals are blocked during a message, so a reader that has stalled is waited for only this long. */
enum { READER_WAIT_MS = 500 };

/* The last one says that there were too many. */
static char warnings[MAX_WARNINGS + 1][WARNING_BYTES];
static _Atomic unsigned warning_count;

const char *log_kept_warning(unsigned index)
{
	return index < load_acquire(&warning_count) ? warnings[index] : NULL;
}

/* Keeps a warning for the dump. Returns what is to be printed, or NULL if that has been said before. */
static const char *keep(const char *message)
{
	unsigned count = warning_count;

	for (unsigned i = 0; i < count; i++)
		if (count > MAX_WARNINGS || !strncmp(warnings[i], message, WARNING_BYTES - 1))
			return NULL;

	struct text text = TEXT_IN(warnings[count]);

	text_add(&text, count < MAX_WARNINGS ? message : "there were more warnings, which are not shown");
	store_release(&warning_count, count + 1);
	return warnings[count];
}

/* A child's descriptor 2 may be a pipe whose text its parent parses. So only errors go to a file other than
 * the one that the run started with. */
static bool is_audible(enum log_level level)
{
	uint64_t id = run_stderr_id();

	if (level != LEVEL_ERROR && level != LEVEL_DEBUG && process.options.quiet)
		return false;
	return id &&
	       (id == process.options.run.stderr_id || (level == LEVEL_ERROR && id == process.stderr_id));
}

void log_message(enum log_level level, const char *format, ...)
{
	static char line[3 * PATH_MAX];
	static struct lock lock;
	uint64_t mask;
	va_list args;

	if ((level == LEVEL_DEBUG && !process.options.debug) || !lock_take_masked(&lock, &mask))
		return;

	struct text text = text_start(line, sizeof(line) - 1);

	text_add(&text, level == LEVEL_WARNING ? "ipp: warning: " : "ipp: ");
	if (level == LEVEL_DEBUG)
		text_format(&text, "%s[%d]: ", text_base_name(process.argv0), sys_pid());

	size_t start = text.length;
	const char *kept = line;

	va_start(args, format);
	text_vformat(&text, format, args);
	va_end(args);
	if (level == LEVEL_WARNING && (kept = keep(line + start))) {
		text.length = start;
		text_add(&text, kept);
	}
	if (kept && is_audible(level) && sys_await_room(2, READER_WAIT_MS * NS_PER_MS)) {
		line[text.length] = '\n';
		sys_write_all(2, line, text.length + 1);
	}
	lock_release_masked(&lock, mask);
}
