#include "analyse/symbols/dwarf_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct dwarf_source closed_source = { .fd = -1, .image.fd = -1 };

bool dwarf_source_open(struct dwarf_source *source, const char *path)
{
	*source = closed_source;
	elf_version(EV_CURRENT);
	source->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	source->elf = source->fd < 0 ? NULL : elf_begin(source->fd, ELF_C_READ_MMAP, NULL);
	return source->elf;
}

void dwarf_source_close(struct dwarf_source *source)
{
	dwarf_end(source->dwarf);
	dwarf_image_close(&source->image);
	elf_end(source->elf);
	if (source->fd >= 0)
		close(source->fd);
	*source = closed_source;
}

/* Returns NULL, or a phrase about the DWARF that says why it cannot be read. */
static const char *read_dwarf(struct dwarf_source *source, const char *path)
{
	if (!dwarf_source_open(source, path))
		return "cannot be read";
	if (!dwarf_image_is_needed(source->elf)) {
		source->dwarf = dwarf_begin_elf(source->elf, DWARF_C_READ, NULL);
	} else {
		const char *problem = dwarf_image_create(&source->image, source->elf, ~0U);

		if (problem)
			return problem;
		if (dwarf_image_describe(&source->image, source->image.sections, false))
			source->dwarf = dwarf_begin(source->image.fd, DWARF_C_READ);
	}
	return source->dwarf ? NULL : "is damaged, or too new for this release of elfutils";
}

/* libdw would seek the file in .gnu_debugaltlink neither under --symbol-path nor on a server. */
static void open_shared_file(struct dwarf_file *file, const struct binary *binary)
{
	struct object_frames *group = file->group;
	char build_id[sizeof(binary->build_id)] = "";
	bfd_size_type id_size = 0;
	bfd_byte *id = NULL;
	char *name = bfd_get_alt_debug_link_info(binary->bfd, &id_size, &id);

	if (!name)
		return;
	for (size_t i = 0; i < id_size && i < sizeof(build_id) / 2; i++)
		sprintf(build_id + 2 * i, "%02x", id[i]);
	const char *path = debug_file_locate_shared(group, bfd_get_filename(binary->bfd), name, build_id);
	const char *problem = path ? read_dwarf(&file->shared, path) : "is missing";
	if (problem)
		profile_warn_locally(
			group->profile,
			"%s lacks names of inlined functions, since the DWARF that it shares in %s %s.",
			group->object->path, path ?: name, problem);
	else
		dwarf_setalt(file->main.dwarf, file->shared.dwarf);
	free(name);
	free(id);
}

void dwarf_file_open(struct dwarf_file *file, struct object_frames *group)
{
	const struct binary *binary = binary_has_dwarf(&group->debug) ? &group->debug : &group->binary;

	*file = (struct dwarf_file){
		.group = group, .main = closed_source, .shared = closed_source, .split.skeleton.fd = -1
	};
	if (!binary_has_dwarf(binary))
		return;
	const char *path = bfd_get_filename(binary->bfd), *problem = read_dwarf(&file->main, path);
	if (!problem) {
		open_shared_file(file, binary);
		return;
	}
	group->profile->has_unread_dwarf = true;
	profile_warn_locally(group->profile, "%s has no source lines, since the DWARF in %s %s.",
			     group->object->path, strcmp(path, group->object->path) ? path : "it", problem);
}

void dwarf_file_close(struct dwarf_file *file)
{
	if (file->split.problem)
		profile_warn_locally(
			file->group->profile,
			"%s lacks inlined functions, since it was built with -gsplit-dwarf and %s.",
			file->group->object->path, file->split.problem);
	split_units_free(&file->split);
	dwarf_source_close(&file->main);
	dwarf_source_close(&file->shared);
}
