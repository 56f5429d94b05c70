#include "analyse/symbols/build_id_index.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/progress.h"
#include "analyse/symbols/binary.h"

bool build_id_is_valid(const char *build_id)
{
	const size_t length = build_id ? strlen(build_id) : 0;

	return length >= 4 && length % 2 == 0 && strspn(build_id, "0123456789abcdefABCDEF") == length;
}

/* libbfd would try every format that it knows on a file of another kind, which is slow. */
static bool is_elf_file(const char *path)
{
	struct stat file;
	char magic[SELFMAG];
	const int fd =
		stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd < 0)
		return false;
	const bool is_elf = read(fd, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
	close(fd);
	return is_elf;
}

static void add_folder(struct build_id_index *index, const char *folder)
{
	struct dirent **entries = NULL;
	const int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *path = strings_format(index->strings, "%s/%s", folder, entries[i]->d_name);
		struct binary binary;

		progress_update((uint32_t)i, (uint32_t)count);
		if (is_elf_file(path) && binary_open(&binary, path)) {
			*array_push(&index->files) =
				(struct indexed_file){ strings_intern(index->strings, binary.build_id),
						       path };
			binary_close(&binary);
		}
		free(entries[i]);
	}
	free(entries);
}

path_list build_id_index_find(struct build_id_index *index, const char *build_id)
{
	/* The layouts of distributions and of perf's cache, and then that of debuginfod's cache. */
	static const char *const tree_ends[] = { "", ".debug", "/elf", "/debug" };
	static const char *const cache_names[] = { "executable", "debuginfo" };
	path_list paths = { 0 };

	if (!build_id_is_valid(build_id))
		return paths;
	for (uint32_t i = 0; i < index->options->folders.count; i++) {
		const char *folder = index->options->folders.items[i];

		for (size_t k = 0; k < LENGTH(tree_ends); k++)
			*array_push(&paths) = strings_format(index->strings, "%s/.build-id/%.2s/%s%s", folder,
							     build_id, build_id + 2, tree_ends[k]);
		for (size_t k = 0; k < LENGTH(cache_names); k++)
			*array_push(&paths) =
				strings_format(index->strings, "%s/%s/%s", folder, build_id, cache_names[k]);
		if (!index->is_filled)
			add_folder(index, folder);
	}
	index->is_filled = true;
	for (uint32_t i = 0; i < index->files.count; i++)
		if (!strcasecmp(index->files.items[i].build_id, build_id))
			*array_push(&paths) = index->files.items[i].path;
	return paths;
}

void build_id_index_free(struct build_id_index *index)
{
	array_free(&index->files);
}
