#include "analyse/load/paths.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "analyse/base/file.h"
#include "analyse/base/lines.h"
#include "analyse/base/progress.h"
#include "analyse/load/dump_file.h"
#include "analyse/read/dump/dump.h"

struct path_expansion {
	struct paths *paths;
	struct strings *strings;
	struct stat output; /* all zeroes for none */
	struct error *err;
};

enum entry_kind { ENTRY_OTHER, ENTRY_RECORDED, ENTRY_MERGED, ENTRY_UNREADABLE, ENTRY_FOLDER, ENTRY_KINDS };

struct folder_entries {
	ARRAY(const char *) of[ENTRY_KINDS];
};

static enum entry_kind classify_entry(const struct path_expansion *e, const char *path)
{
	enum entry_kind unknown =
		string_ends(path, ".gz") || string_ends(path, ".bz2") ? ENTRY_UNREADABLE : ENTRY_OTHER;
	struct stat file;

	/* A checkpoint may have gone since the listing, and then stands for its final dump. */
	if (stat(path, &file) != 0)
		return dump_file_is_checkpoint(path) && lstat(path, &file) != 0 ? ENTRY_RECORDED : unknown;
	if (!S_ISREG(file.st_mode))
		return S_ISDIR(file.st_mode) ? ENTRY_FOLDER : ENTRY_OTHER;
	FILE *stream = fopen(path, "re");
	if (!stream)
		return errno == ENOENT && dump_file_is_checkpoint(path) ? ENTRY_RECORDED : ENTRY_UNREADABLE;
	enum dump_kind kind = dump_recognise(stream);
	fclose(stream);
	if (kind == DUMP_RECORDED)
		return ENTRY_RECORDED;
	if (file_is_same(&file, &e->output))
		return ENTRY_OTHER;
	return kind == DUMP_MERGED ? ENTRY_MERGED : unknown;
}

static void note_left_out(const struct path_expansion *e, const struct folder_entries *entries,
			  enum entry_kind kind, const char *reason)
{
	uint32_t count = entries->of[kind].count;

	if (count)
		*array_push(&e->paths->notes) = strings_format(
			e->strings, "%s%s left out: %s.", entries->of[kind].items[0],
			count > 1 ? strings_format(e->strings, " and %u more are", count - 1) : " is",
			reason);
}

/* Skips hidden files. A dump has such a name while it is being written. */
static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int add_folder(const struct path_expansion *e, const char *folder)
{
	struct folder_entries entries = { 0 };
	struct dirent **names;
	int count = scandir(folder, &names, is_visible, versionsort);

	if (count < 0)
		return error_set(e->err, "%s: cannot list: %s", folder, strerror(errno));
	progress_step("listing", folder);
	for (int i = 0; i < count; i++) {
		const char *path = strings_format(e->strings, "%s%s%s", folder,
						  string_ends(folder, "/") ? "" : "/", names[i]->d_name);
		enum entry_kind kind = classify_entry(e, path);

		progress_update((uint64_t)i, (uint64_t)count);
		*array_push(&entries.of[kind]) = path;
		free(names[i]);
	}
	free(names);
	enum entry_kind taken = entries.of[ENTRY_RECORDED].count ? ENTRY_RECORDED : ENTRY_MERGED;
	for (uint32_t i = 0; i < entries.of[taken].count; i++)
		*array_push(e->paths) = entries.of[taken].items[i];
	if (taken == ENTRY_RECORDED)
		note_left_out(e, &entries, ENTRY_MERGED,
			      "a merged dump may repeat the recorded ones beside it");
	note_left_out(e, &entries, ENTRY_UNREADABLE, "not readable as a dump");
	note_left_out(e, &entries, ENTRY_FOLDER, "folders within a folder are not searched");
	int rc = entries.of[taken].count ? 0
					 : error_set(e->err, "%s: is a folder without dumps%s", folder,
						     entries.of[ENTRY_FOLDER].count
							     ? "; the folders within it are not searched"
							     : "");
	for (enum entry_kind kind = 0; kind < ENTRY_KINDS; kind++)
		array_free(&entries.of[kind]);
	return rc;
}

static int add_path(const struct path_expansion *e, const char *path)
{
	struct stat file;

	if (strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode))
		return add_folder(e, path);
	if (string_starts(path_base(path), ".ipp-") && string_ends(path, ".tmp"))
		*array_push(&e->paths->notes) = strings_format(
			e->strings, "%s is left out: a dump has such a name until it is whole.", path);
	else
		*array_push(e->paths) = strings_intern(e->strings, path);
	return 0;
}

/* Adds the checkpoints whose dumps a wildcard would match if they were there, as run.r?.gz would. */
static void add_checkpoints(const struct path_expansion *e, const char *wildcard, const glob_t *matched)
{
	TABLE(const char *) known = { 0 };
	glob_t matches = { 0 };

	for (size_t i = 0; i < matched->gl_pathc; i++)
		table_intern(&known, &(const char *){ strings_intern(e->strings, matched->gl_pathv[i]) },
			     sizeof(char *));
	glob(dump_file_checkpoint(wildcard, e->strings), 0, NULL, &matches);
	for (size_t i = 0; i < matches.gl_pathc; i++) {
		const char *path = strings_intern(e->strings, matches.gl_pathv[i]);
		uint32_t count = known.count;

		if (table_intern(&known, &path, sizeof(path)) == count)
			*array_push(e->paths) = path;
	}
	globfree(&matches);
	table_free(&known);
}

/* Adds a word of the command line. If no file has that name, its wildcards are expanded as by a shell. */
static int add_word(const struct path_expansion *e, const char *word)
{
	struct stat file;
	glob_t matches = { 0 };
	uint32_t known = e->paths->count;
	int rc = 0;

	if (!strpbrk(word, "*?[") || lstat(word, &file) == 0)
		return add_path(e, word);
	glob(word, 0, NULL, &matches);
	for (size_t i = 0; rc == 0 && i < matches.gl_pathc; i++)
		if (stat(matches.gl_pathv[i], &file) == 0 && file_is_same(&file, &e->output))
			rc = error_set(e->err, "%s: is the output, and '%s' makes it an input too",
				       matches.gl_pathv[i], word);
		else
			rc = add_path(e, matches.gl_pathv[i]);
	add_checkpoints(e, word, &matches);
	if (!matches.gl_pathc && e->paths->count == known)
		rc = add_path(e, word);
	globfree(&matches);
	return rc;
}

/* Adds the path on one line of a list. The path may be in quotes, and # starts a comment. */
static int add_listed(const struct path_expansion *e, char *line)
{
	size_t length = strlen(line);
	struct stat file;

	if (*line == '#')
		return 0;
	if (length > 2 && strchr("\"'", *line) && line[length - 1] == *line) {
		line[length - 1] = '\0';
		line++;
	}
	/* The checkpoint comes first, since it is removed only once the dump is there. */
	if (stat(dump_file_checkpoint(line, e->strings), &file) != 0 && !dump_file_is_checkpoint(line) &&
	    stat(line, &file) != 0)
		return error_set(e->err, "%.300s: %s%s", line, strerror(errno),
				 *line == '/' ? "" : " (paths start at the current folder)");
	return add_path(e, strcmp(line, "-") != 0 ? line : "./-");
}

static int add_list(const struct path_expansion *e, const char *list)
{
	FILE *stream = strcmp(list, "-") != 0 ? fopen(list, "re") : stdin;
	uint32_t known = e->paths->count;
	struct lines lines;
	char *line;
	int rc;

	if (!stream)
		return error_set(e->err, "%s: cannot open the list: %s", list, strerror(errno));
	lines_open(&lines, stream);
	while ((rc = lines_next(&lines, &line, e->err)) > 0 && (rc = add_listed(e, line)) == 0)
		;
	if (rc < 0)
		error_set(e->err, "%s: line %" PRIu64 ": %s", list, lines.number, e->err->message);
	else if (e->paths->count == known)
		rc = error_set(e->err, "%s: lists no input", list);
	lines_close(&lines);
	file_close(stream);
	return rc;
}

/* Replaces each name by the file that it stands for. If that file is named too, a name that has a file of its
 * own stays, for the loader to choose between the two by what they hold. */
static void choose_files(const struct path_expansion *e)
{
	TABLE(const char *) named = { 0 };
	uint32_t kept = 0, passed_over = 0;
	const char *first = NULL;

	for (uint32_t i = 0; i < e->paths->count; i++)
		table_intern(&named, &e->paths->items[i], sizeof(char *));
	for (uint32_t i = 0; i < e->paths->count; i++) {
		const char *path = e->paths->items[i], *file = dump_file_choose(path, e->strings);
		uint32_t known = named.count;
		bool is_new = table_intern(&named, &file, sizeof(file)) == known;
		bool exists = file == path || access(path, F_OK) == 0;

		if (is_new && exists && !dump_file_is_checkpoint(path) && !passed_over++)
			first = strings_format(e->strings, "%s is older than the checkpoint %s", path, file);
		if (is_new || exists)
			e->paths->items[kept++] = is_new ? file : path;
	}
	e->paths->count = kept;
	if (first)
		*array_push(&e->paths->notes) = strings_format(
			e->strings, "%s, which is read in its place%s.", first,
			passed_over > 1 ? strings_format(e->strings, "; likewise %u more", passed_over - 1)
					: "");
	table_free(&named);
}

int paths_expand(struct paths *paths, const char *const *words, uint32_t count, const char *output,
		 struct strings *strings, struct error *err)
{
	struct path_expansion e = { paths, strings, .err = err };
	struct stat file;

	if (output && stat(output, &file) == 0)
		e.output = file;
	for (uint32_t i = 0; i < count; i++) {
		bool is_list = words[i][0] == '@' && words[i][1] && stat(words[i], &file) != 0;

		if ((is_list ? add_list(&e, words[i] + 1) : add_word(&e, words[i])) < 0)
			return -1;
	}
	choose_files(&e);
	return paths->count || !paths->notes.count ? 0 : error_set(err, "%s", paths->notes.items[0]);
}

void paths_free(struct paths *paths)
{
	array_free(paths);
	array_free(&paths->notes);
}
