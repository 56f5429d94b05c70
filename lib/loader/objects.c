#include "lib/loader/objects.h"

#include "lib/base/arena.h"
#include "lib/base/intern.h"
#include "lib/base/sys.h"
#include "lib/loader/find_object.h"
#include "lib/loader/symbols.h"
#include "lib/options/run.h"
#include "lib/process/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define DELETED " (deleted)"

struct address_range objects_loader, objects_own;

static struct object *permanent;
static struct object *_Atomic loaded_later;
static struct intern_table files;
static struct object_file *_Atomic first_file;
static uintptr_t page_size, vdso;
static const char *own_path = "";

static void measure(struct object *object)
{
	object->start = UINTPTR_MAX;
	object->end = 0;
	for (size_t i = 0; i < object->image.segment_count; i++) {
		const ElfW(Phdr) *segment = &object->image.segments[i];
		uintptr_t start = object->image.bias + segment->p_vaddr;

		if (segment->p_type != PT_LOAD)
			continue;
		if (start < object->start)
			object->start = start & -page_size;
		if (start + segment->p_memsz > object->end)
			object->end = start + segment->p_memsz;
	}
}

static int add_permanent(struct dl_phdr_info *info, size_t size, void *tail_pointer)
{
	struct object found = { .image = image_of(info), .name = info->dlpi_name };
	struct object ***tail = tail_pointer, *object = arena_take(sizeof(*object));

	(void)size;
	measure(&found);

	struct address_range range = { found.start, found.end - found.start };

	if (range_holds(&range, _r_debug.r_brk))
		objects_loader = range;
	if (range_holds(&range, (uintptr_t)add_permanent)) {
		objects_own = range;
		own_path = found.name;
	}
	if (object) { /* otherwise it is found later, like a plugin */
		*object = found;
		**tail = object;
		*tail = &object->next;
	}
	return 0;
}

void objects_start(void)
{
	struct object **tail = &permanent;

	page_size = getauxval(AT_PAGESZ);
	vdso = getauxval(AT_SYSINFO_EHDR);
	find_object_start();
	dl_iterate_phdr(add_permanent, &tail);
}

const char *objects_own_path(void)
{
	static char real[PATH_MAX];
	struct stat link = { 0 };

	SYS(newfstatat, AT_FDCWD, own_path, &link, AT_SYMLINK_NOFOLLOW);
	return S_ISLNK(link.st_mode) && realpath(own_path, real) ? real : own_path;
}

static struct object *find_permanent(uintptr_t address)
{
	/* The kernel may leave gaps between a program's segments, and later objects may fill them. */
	for (struct object *object = permanent; object; object = object->next)
		if (address >= object->start && address < object->end &&
		    image_readable(&object->image, address))
			return object;
	return NULL;
}

struct address_range objects_range(uintptr_t address)
{
	const struct object *object = find_permanent(address);

	return object ? (struct address_range){ object->start, object->end - object->start }
		      : (struct address_range){ 0 };
}

bool objects_cover(uintptr_t address)
{
	struct found_object found;

	return (!find_object_is_exact() && find_permanent(address)) || find_object(address, false, &found);
}

/* The loader maps a plugin in one piece that begins with its ELF header. */
static bool read_image(const struct found_object *found, struct image *image)
{
	const ElfW(Ehdr) *header = (const void *)found->start;

	if (!sys_readable((uintptr_t)header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	*image = (struct image){ found->link_map->l_addr,
				 (const void *)((const char *)header + header->e_phoff), header->e_phnum };
	for (size_t i = 0; i < image->segment_count; i++)
		if (!sys_readable((uintptr_t)&image->segments[i]) ||
		    !sys_readable((uintptr_t)&image->segments[i].p_align))
			return false;
	return image_segment(image, PT_DYNAMIC, 0, (uintptr_t)found->link_map->l_ld);
}

static struct object *unused_entry(void)
{
	struct object *object = objects_with_link_map(NULL);

	if (!object && (object = arena_take(sizeof(*object)))) {
		object->next = load_relaxed(&loaded_later);
		store_release(&loaded_later, object);
	}
	return object;
}

struct object *objects_find(uintptr_t address, bool *no_memory)
{
	struct object *object = find_permanent(address);
	struct found_object found;
	struct image image;

	if (object || !find_object(address, true, &found))
		return object;
	object = objects_with_link_map(found.link_map);
	if (object && object->start == found.start && object->name == found.link_map->l_name)
		return object;
	if (object) /* its unloading went unnoticed */
		objects_forget(object);
	if (!read_image(&found, &image))
		return NULL;
	object = unused_entry();
	*no_memory = !object;
	if (object) {
		object->image = image;
		object->name = found.link_map->l_name;
		object->file = 0;
		measure(object);
		store_release(&object->link_map, found.link_map);
	}
	return object;
}

struct object *objects_with_link_map(const void *link_map)
{
	struct object *object = load_acquire(&loaded_later);

	while (object && load_acquire(&object->link_map) != link_map)
		object = object->next;
	return object;
}

struct object *objects_first_unloaded(void)
{
	for (struct object *object = load_acquire(&loaded_later); object; object = object->next) {
		const void *link_map = load_acquire(&object->link_map);
		struct found_object found;

		if (link_map && (!find_object(object->start, true, &found) || found.link_map != link_map))
			return object;
	}
	return NULL;
}

void objects_forget(struct object *object)
{
	struct symbols *symbols = object->symbols;

	object->symbols = NULL;
	store_release(&object->link_map, NULL);
	symbols_free(symbols);
}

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

/* The loader's name may be empty, or relative to a folder that the host has left; the kernel knows better. */
static void find_path(const struct object *object, char path[PATH_MAX])
{
	const ElfW(Phdr) *first = image_segment(&object->image, PT_LOAD, 0, 0);
	char mapping[64];
	struct text text = TEXT_IN(mapping);

	text_format(&text, "/proc/self/map_files/%lx-%lx", object->start,
		    round_up(object->image.bias + first->p_vaddr + first->p_filesz, page_size));
	if (sys_readlink(mapping, path, PATH_MAX) > 0 ||
	    (!*object->name && sys_readlink("/proc/self/exe", path, PATH_MAX) > 0))
		return;
	text = text_start(path, PATH_MAX);
	if (object->start == vdso)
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
	} else if (text_ends_with(path, DELETED)) { /* whatever has that name now is another file */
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
