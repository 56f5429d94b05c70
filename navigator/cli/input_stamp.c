#include "navigator/cli/input_stamp.h"

#include <sys/stat.h>

#include "analyse/load/dump_file.h"
#include "analyse/load/paths.h"
#include "navigator/base/hash.h"

static uint64_t hash_files(const char *const *paths, uint32_t count)
{
	uint64_t hash = HASH_START;
	for (uint32_t i = 0; i < count; i++) {
		struct stat file = { 0 };
		stat(paths[i], &file);
		const int64_t facts[] = { (int64_t)file.st_ino, file.st_size, file.st_mtim.tv_sec,
					  file.st_mtim.tv_nsec };
		hash = hash_text(hash ^ hash_bytes((const char *)facts, sizeof facts), paths[i]);
	}
	return hash;
}

/* A dump or a checkpoint arrives by a rename, which changes its folder. So while a job writes nothing, a look
 * costs one stat() however many ranks there are. A file system may keep only whole seconds, so the folders
 * are trusted only once they have stayed the same from one look to the next. */
bool input_stamp_update(struct input_stamp *stamp)
{
	const uint64_t of_folders = hash_files(stamp->folders.items, stamp->folders.count);
	const bool is_same = stamp->folders.count && of_folders == stamp->of_folders;
	if (is_same && stamp->has_settled)
		return false;
	stamp->has_settled = is_same;
	stamp->of_folders = of_folders;

	struct paths paths = { 0 };
	struct error ignored; /* the analysis fails in the same way, and says why */
	paths_expand(&paths, stamp->words, stamp->word_count, NULL, stamp->strings, &ignored);
	stamp->has_checkpoint = false;
	for (uint32_t i = 0; i < paths.count; i++) {
		const char *path = paths.items[i];
		stamp->has_checkpoint |= dump_file_is_checkpoint(path);
		const char *folder =
			strings_format(stamp->strings, "%.*s.", (int)(path_base(path) - path), path);
		(void)table_intern(&stamp->folders, &folder, sizeof folder);
	}
	const uint64_t before = stamp->of_files;
	stamp->of_files = hash_files(paths.items, paths.count);
	paths_free(&paths);
	return stamp->of_files != before;
}
