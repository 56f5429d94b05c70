/* control.c - pauses, resumes, resets and dumps at the host's request. */
#include "lib/lifecycle/control.h"

#include "lib/base/text.h"
#include "lib/dump/dump.h"
#include "lib/loader/exports.h"
#include "lib/process/next.h"
#include "lib/process/process.h"
#include "lib/record/dump_lock.h"
#include "lib/record/recorder.h"

#include <string.h>
#include <unistd.h>

static void switch_locked(void *paused)
{
	recorder_freeze();
	PROFILERS_CALL(settle, false);
	recorder_set_paused(*(const bool *)paused);
	recorder_thaw();
}

static void set_paused(bool paused)
{
	if (paused != recorder_is_paused() && !process_in_vfork_child())
		dump_lock_run(switch_locked, &paused);
}

static void start(void)
{
	set_paused(false);
}

static void stop(void)
{
	set_paused(true);
}

static void reset(void)
{
	if (!process_in_vfork_child())
		recorder_reset();
}

static int dump_to(const char *to, bool may_compress)
{
	struct dump_request request = { .kind = DUMP_SNAPSHOT };

	if (!process.profiled || process_in_vfork_child())
		return 0;
	if (to && *to) {
		request.destination = to;
		request.compress = may_compress && *to != '|' && text_ends_with(to, ".gz");
	}
	return dump_write(&request) < 0 ? -1 : 0;
}

static int dump(const char *to)
{
	return dump_to(to, true);
}

/* As in igprof, a file named here is never compressed. */
EXPORT void igprof_dump_now(const char *to);
void igprof_dump_now(const char *to)
{
	dump_to(to, false);
}

struct ipp_interface control_interface = { IPP_INTERFACE_VERSION, .start = start, .stop = stop,
					   .reset = reset, .dump = dump };

static size_t hook_confstr(int name, char *buffer, size_t size)
{
	const void *table = &control_interface;

	if (name != IPP_CONFSTR_NAME || size != sizeof(table) || !process.profiled)
		return NEXT(confstr)(name, buffer, size);
	memcpy(buffer, &table, sizeof(table));
	return sizeof(table);
}
HOOK(core, confstr);
