#include "analyse/load/dump_file.h"

#include <string.h>
#include <unistd.h>

#include "analyse/base/file.h"
#include "analyse/read/dump/dump.h"

static const char *replace_suffix(const char *path, const char *old, const char *new, struct strings *strings)
{
	return strings_format(strings, "%.*s%s",
			      (int)(strlen(path) - (string_ends(path, old) ? strlen(old) : 0)), path, new);
}

const char *dump_file_checkpoint(const char *path, struct strings *strings)
{
	return replace_suffix(path, ".gz", CHECKPOINT_SUFFIX, strings);
}

const char *dump_file_final(const char *checkpoint, struct strings *strings)
{
	const char *usual = replace_suffix(checkpoint, CHECKPOINT_SUFFIX, ".gz", strings);
	const char *bare = replace_suffix(checkpoint, CHECKPOINT_SUFFIX, "", strings);
	FILE *stream = access(usual, F_OK) != 0 ? file_open_regular(bare) : NULL;
	bool is_bare = stream && dump_recognise(stream) == DUMP_RECORDED; /* it may well be the program */

	file_close(stream);
	return is_bare ? bare : usual;
}

static bool peek(const char *path, struct strings *strings, struct process *process)
{
	FILE *stream = file_open_regular(path);
	bool found = stream && dump_peek(stream, strings, process) && process_has_times(process);

	file_close(stream);
	return found;
}

/* Of two runs, the one that started later has taken over the name. Within a run, a dump that the program has
 * outlived is older than its checkpoint. */
static bool is_older(const char *path, const struct process *checkpoint, struct strings *strings)
{
	struct process dump;
	struct stat file;

	if (stat(path, &file) != 0)
		return true;
	if (!peek(path, strings, &dump))
		return S_ISREG(file.st_mode) && file.st_mtime < checkpoint->start_ns / 1000000000;
	if (dump.run != checkpoint->run)
		return dump.start_ns < checkpoint->start_ns;
	return dump.start_ns + dump.duration_ns < checkpoint->start_ns + checkpoint->duration_ns;
}

/* Whether the checkpoint is gone, or its process has written a later dump, and the final dump is there. */
static bool is_superseded(const char *checkpoint, struct strings *strings)
{
	struct process own, dump;

	if (access(checkpoint, F_OK) != 0)
		return access(dump_file_final(checkpoint, strings), F_OK) == 0;
	return peek(checkpoint, strings, &own) &&
	       peek(dump_file_final(checkpoint, strings), strings, &dump) && dump.pid == own.pid &&
	       dump.start_ns == own.start_ns && dump.duration_ns >= own.duration_ns;
}

/* The library removes a checkpoint only once the final dump is there, so the checkpoint is tried first. */
const char *dump_file_choose(const char *path, struct strings *strings)
{
	struct process process;

	path = strings_intern(strings, path);
	if (!strcmp(path, "-"))
		return path;
	if (dump_file_is_checkpoint(path))
		return is_superseded(path, strings) ? dump_file_final(path, strings) : path;
	const char *checkpoint = dump_file_checkpoint(path, strings);
	if (peek(checkpoint, strings, &process))
		return is_older(path, &process, strings) ? checkpoint : path;
	return access(path, F_OK) != 0 && access(checkpoint, F_OK) == 0 ? checkpoint : path;
}
