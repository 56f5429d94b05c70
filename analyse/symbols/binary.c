/* binary.c - opens ELF files with libbfd. */
#include "analyse/symbols/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

/* libbfd would print its errors without any context. They are dropped, and the code that it cannot read stays
 * unnamed. */
static void ignore_bfd_error(const char *format, va_list args)
{
	(void)format;
	(void)args;
}

static bfd *open_bfd(const char *path)
{
	static bool started;

	if (!started) {
		bfd_init();
		bfd_set_error_handler(ignore_bfd_error);
		started = true;
	}
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	bfd *file = bfd_fdopenr(path, NULL, fd);
	if (file) {
		if (bfd_check_format(file, bfd_object) && bfd_get_flavour(file) == bfd_target_elf_flavour)
			return file;
		bfd_close(file);
	}
	errno = ENOEXEC;
	return NULL;
}

bool binary_open(struct binary *binary, const char *path)
{
	struct stat file;

	*binary = (struct binary){ 0 };
	if (stat(path, &file) != 0)
		return false;
	errno = ENOEXEC;
	if (!S_ISREG(file.st_mode) || !(binary->bfd = open_bfd(path)))
		return false;
	binary->size = file.st_size;
	binary->mtime_ns =
		(int64_t)((uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec);

	const struct bfd_build_id *id = binary->bfd->build_id;
	for (size_t i = 0; id && i < id->size && i < sizeof(binary->build_id) / 2; i++)
		sprintf(binary->build_id + 2 * i, "%02x", id->data[i]);
	return true;
}

void binary_close(struct binary *binary)
{
	if (binary->bfd)
		bfd_close(binary->bfd);
	binary->bfd = NULL;
}

bool binary_has_section(const struct binary *binary, const char *name)
{
	const asection *section = binary->bfd ? bfd_get_section_by_name(binary->bfd, name) : NULL;

	return section && (section->flags & SEC_HAS_CONTENTS);
}

uint64_t binary_base(const struct binary *binary)
{
	const asection *lowest = NULL;

	for (const asection *section = binary->bfd->sections; section; section = section->next)
		if ((section->flags & SEC_LOAD) && (!lowest || section->vma < lowest->vma))
			lowest = section;
	return lowest ? lowest->vma - (uint64_t)lowest->filepos : 0;
}
