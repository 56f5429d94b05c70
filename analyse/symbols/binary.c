/* binary.c - opens ELF files with libbfd. */
#include "analyse/symbols/binary.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_RDONLY | O_CLOEXEC | O_NONBLOCK };

/* libbfd would print its errors without any context. They are dropped, and the code that it cannot read stays
 * unnamed. */
static void ignore_bfd_error(const char *format, va_list args)
{
	(void)format;
	(void)args;
}

/* Takes the descriptor. */
static bfd *read_elf(const char *path, int fd)
{
	bfd *file = bfd_fopen(path, NULL, "rb", fd);

	if (!file || (bfd_check_format(file, bfd_object) && bfd_get_flavour(file) == bfd_target_elf_flavour))
		return file;
	bfd_close(file);
	return NULL;
}

/* Returns a descriptor of a copy in memory, or -1. */
static int copy_file(int fd)
{
	const int copy = memfd_create("ipp-binary", MFD_CLOEXEC);
	ssize_t sent = copy < 0 ? -1 : 1;

	for (off_t offset = 0; sent > 0;)
		sent = sendfile(copy, fd, &offset, 1 << 30);
	if (sent == 0 && lseek(copy, 0, SEEK_SET) == 0)
		return copy;
	if (copy >= 0)
		close(copy);
	return -1;
}

/* For one section of a standard type that it does not know, libbfd refuses a file, or reads it as that of an
 * unknown CPU, without its PLT. Before binutils 2.38 such a type is SHT_RELR, which the C library of a recent
 * container has. This returns a descriptor of a copy in which those sections are plain data, or -1 if there
 * are none. */
static int copy_without_new_section_types(int fd)
{
	Elf64_Ehdr header;
	Elf64_Shdr section;
	int copy = -1;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
		return -1;
	for (size_t i = 0; i < header.e_shnum; i++) {
		const off_t offset = (off_t)(header.e_shoff + i * sizeof(section));

		if (pread(fd, &section, sizeof(section), offset) != sizeof(section))
			break;
		if (section.sh_type <= SHT_SYMTAB_SHNDX || section.sh_type >= SHT_LOOS)
			continue;
		section.sh_type = SHT_PROGBITS;
		if ((copy < 0 && (copy = copy_file(fd)) < 0) ||
		    pwrite(copy, &section, sizeof(section), offset) < 0)
			break;
	}
	return copy;
}

static bfd *open_bfd(const char *path)
{
	static bool started;

	if (!started) {
		bfd_init();
		bfd_set_error_handler(ignore_bfd_error);
		started = true;
	}
	int fd = open(path, OPEN_FLAGS);
	if (fd < 0)
		return NULL;
	bfd *file = read_elf(path, fd);
	if ((!file || bfd_get_arch(file) == bfd_arch_unknown) && (fd = open(path, OPEN_FLAGS)) >= 0) {
		const int copy = copy_without_new_section_types(fd);

		close(fd);
		if (copy >= 0) {
			if (file)
				bfd_close(file);
			file = read_elf(path, copy);
		}
	}
	if (!file)
		errno = ENOEXEC;
	return file;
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

bool binary_open_descriptor(struct binary *binary, const char *name, int fd)
{
	*binary = (struct binary){ .bfd = read_elf(name, fd) };
	return binary->bfd;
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

bool binary_has_dwarf(const struct binary *binary)
{
	return binary_has_section(binary, ".debug_info") || binary_has_section(binary, ".zdebug_info");
}

uint64_t binary_base(const struct binary *binary)
{
	const asection *lowest = NULL;

	for (const asection *section = binary->bfd->sections; section; section = section->next)
		if ((section->flags & SEC_LOAD) && (!lowest || section->vma < lowest->vma))
			lowest = section;
	return lowest ? lowest->vma - (uint64_t)lowest->filepos : 0;
}
