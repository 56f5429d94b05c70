/* object_files.c - finds out which file a loaded object came from: its path, size, time and build id. The
 * analyser needs these to find that file and to tell whether it has changed. See objects.h. */
#include "lib/base/arena.h"
#include "lib/base/intern.h"
#include "lib/base/sys.h"
#include "lib/loader/objects.h"
#include "lib/options/run.h"
#include "lib/process/process.h"

#include <limits.h>
#include <string.h>
#include <sys/auxv.h>

#define DELETED " (deleted)"

static struct intern_table files;
static struct object_file *_Atomic first_file;

static void read_build_id(const struct image *image, struct object_file *file)
{
	for (const ElfW(Phdr) *s = image->segments; s < image->segments + image->segment_count; s++) {
		uintptr_t at = image->bias + s->p_vaddr, end = at + s->p_filesz,
			  unit = s->p_align == 8 ? 8 : 4;

		if (s->p_type != PT_NOTE || image_readable(image, at) < s->p_filesz)
			continue;
		while (at + sizeof(ElfW(Nhdr)) <= end) {
			const ElfW(Nhdr) *note = (const void *)at;
			uintptr_t body = round_up(at + sizeof(*note) + note->n_namesz, unit);

			if (body + note->n_descsz <= end && note->n_type == NT_GNU_BUILD_ID &&
			    note->n_namesz == 4 && !memcmp(note + 1, "GNU", 4) &&
			    note->n_descsz <= BUILD_ID_MAX) {
				memcpy(file->build_id, (const void *)body, note->n_descsz);
				file->build_id_size = note->n_descsz;
				return;
			}
			at = round_up(body + note->n_descsz, unit);
		}
	}
}

/* The loader's name for an object may be empty, or relative to a folder that the host has left. So the kernel
 * is asked first which file is mapped there. */
static void find_path(const struct object *object, char path[PATH_MAX])
{
	const ElfW(Phdr) *first = image_segment(&object->image, PT_LOAD, 0, 0);
	char mapping[64];
	struct text text = TEXT_IN(mapping);

	text_format(&text, "/proc/self/map_files/%lx-%lx", object->start,
		    round_up(object->image.bias + first->p_vaddr + first->p_filesz, getauxval(AT_PAGESZ)));
	if (sys_readlink(mapping, path, PATH_MAX) > 0 ||
	    (!*object->name && sys_readlink("/proc/self/exe", path, PATH_MAX) > 0))
		return;
	text = text_start(path, PATH_MAX);
	if (object->start == objects_vdso)
		text_add(&text, "[vdso]");
	else
		run_add_path(&process.options.run, *object->name ? object->name : process.argv0, &text);
}

uint32_t objects_file_id(struct object *object)
{
	static char path[PATH_MAX];
	struct object_file identity = { .vaddr = object->start - object->image.bias };
	struct stat info;

	if (object->file)
		return object->file;
	find_path(object, path);
	if (*path == '/' && sys_stat(path, &info) == 0) {
		identity.size = (uint64_t)info.st_size;
		identity.mtime_ns = sys_ns(info.st_mtim);
	} else if (text_ends_with(path, DELETED)) { /* a file with that name is another file */
		path[strlen(path) - strlen(DELETED)] = '\0';
	}
	identity.path_hash = hash_text(path);
	read_build_id(&object->image, &identity);

	uint32_t id = intern(&files, &identity, offsetof(struct object_file, path), sizeof(identity));
	struct object_file *file = id ? objects_file(id) : NULL;

	if (file && !file->path && (file->path = arena_copy(path, strlen(path)))) {
		file->next = load_relaxed(&first_file);
		store_release(&first_file, file);
	}
	return object->file = file && file->path ? id : 0;
}

struct object_file *objects_file(uint32_t id)
{
	return intern_item(&files, id, sizeof(struct object_file));
}

struct object_file *objects_first_file(void)
{
	return load_acquire(&first_file);
}
