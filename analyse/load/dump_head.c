#include "analyse/load/dump_head.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "analyse/base/file.h"
#include "analyse/load/dump_file.h"
#include "analyse/model/checkpoint_age.h"
#include "analyse/read/dump/dump.h"

#define DIGITS "0123456789"

static bool strip_suffix(char *name, const char *end)
{
	bool has_it = string_ends(name, end);

	if (has_it)
		name[strlen(name) - strlen(end)] = '\0';
	return has_it;
}

/* Strips .sNUMBER if ipp has added it, which it does to snapshots and to names with a pid. Users may name
 * their own runs run.s1.gz and run.s2.gz. */
static void strip_number(char *name, const struct process *process, const char *pid)
{
	enum { LEAST_DIGITS = 4 };
	char *dot = strrchr(name, '.');

	if (!dot || dot[1] != 's' || strlen(dot + 2) < LEAST_DIGITS || dot[2 + strspn(dot + 2, DIGITS)])
		return;
	*dot = '\0';
	if (process->snapshot == ABSENT && !string_ends(name, pid))
		*dot = '.';
}

/* Takes the rank out of a name in which %r has put it: the last number that equals the rank. Returns whether
 * there is one. */
static bool strip_rank_field(char *name, const char *rank)
{
	char *found = NULL;

	for (char *at = name; (at = strstr(at, rank)); at++)
		if ((at == name || !isdigit((unsigned char)at[-1])) && strspn(at, DIGITS) == strlen(rank))
			found = at;
	if (found) {
		memmove(found + 1, found + strlen(rank), strlen(found + strlen(rank)) + 1);
		*found = '/'; /* no base name has this */
	}
	return found != NULL;
}

static const char *identify_folder(const char *path, struct strings *strings)
{
	const char *folder = strings_format(strings, "%.*s.", (int)(path_base(path) - path), path);
	struct stat file;

	return stat(folder, &file) != 0
		       ? folder
		       : strings_format(strings, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
}

static void parse_name(struct dump_head *head, struct strings *strings)
{
	const struct process *process = &head->process;
	const char *base = path_base(head->path), *pid = strings_format(strings, ".p%" PRId64, process->pid);
	const char *rank = strings_format(strings, "%" PRId64, process->mpi_rank);
	char *name = memcpy(allocate(strlen(base) + 1, 1), base, strlen(base) + 1);
	bool has_suffix = strip_suffix(name, ".gz");

	if (has_suffix && process_is_checkpoint(process) && strip_suffix(name, ".part"))
		has_suffix = string_ends(dump_file_final(head->path, strings), ".gz");
	strip_number(name, process, pid);
	head->is_named = !strip_suffix(name, pid);
	head->stem = strings_intern(strings, name);
	head->names_rank = strip_suffix(name, strings_format(strings, ".r%s", rank)) ||
			   (process->mpi_size > 1 && strip_rank_field(name, rank));
	head->folder = identify_folder(head->path, strings);
	head->output = strings_format(strings, "%s/%s%s", head->folder, name, has_suffix ? ".gz" : "");
	free(name);
}

struct dump_head dump_head_read(const char *path, struct strings *strings)
{
	struct dump_head head = { .path = strings_intern(strings, path) };
	FILE *stream = file_open_regular(path);

	if (stream && dump_peek(stream, strings, &head.process))
		parse_name(&head, strings);
	file_close(stream);
	return head;
}
