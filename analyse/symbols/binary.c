#include "analyse/symbols/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What libbfd cannot read stays unnamed; its complaints would reach the user without any context. */
static void ignore_complaint(const char *format, va_list args)
{
	(void)format;
	(void)args;
}

static bfd *open_bfd(const char *path)
{
	static bool started;

	if (!started) {
		bfd_init();
		bfd_set_error_handler(ignore_complaint);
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

/* Reads two 32-bit numbers at an address in the section. */
static bool read_pair(bfd *file, asection *section, uint64_t address, uint64_t pair[2])
{
	bfd_byte bytes[8];

	if (address - section->vma >= section->size ||
	    !bfd_get_section_contents(file, section, bytes, (file_ptr)(address - section->vma),
				      sizeof(bytes)))
		return false;
	pair[0] = (uint64_t)bfd_get_signed_32(file, bytes);
	pair[1] = (uint64_t)bfd_get_signed_32(file, bytes + 4);
	return true;
}

/* .eh_frame_hdr is a sorted table of (start, FDE); see "Exception Frames" in the LSB. Every linker writes it
 * with these encodings, and any other is left alone. */
bool binary_unwind_range(const struct binary *binary, uint64_t address, uint64_t *start, uint64_t *end)
{
	static const bfd_byte usual[] = { 1, 0x1b, 0x03, 0x3b };
	bfd *file = binary->bfd;
	asection *table = file ? bfd_get_section_by_name(file, ".eh_frame_hdr") : NULL;
	asection *frames = file ? bfd_get_section_by_name(file, ".eh_frame") : NULL;
	bfd_byte encodings[sizeof(usual)];
	uint64_t pair[2], fde = 0;

	if (!table || !frames || !bfd_get_section_contents(file, table, encodings, 0, sizeof(encodings)) ||
	    memcmp(encodings, usual, sizeof(usual)) != 0 || !read_pair(file, table, table->vma + 4, pair))
		return false;
	for (uint64_t low = 0, high = (uint32_t)pair[1]; low < high;) {
		uint64_t middle = (low + high) / 2;

		if (!read_pair(file, table, table->vma + 12 + 8 * middle, pair))
			return false;
		if (table->vma + pair[0] > address) {
			high = middle;
		} else {
			low = middle + 1;
			*start = table->vma + pair[0];
			fde = table->vma + pair[1];
		}
	}
	/* If the FDE's start reads as 32 bits relative to itself, its length is the next 32. */
	if (!fde || !read_pair(file, frames, fde + 8, pair) || fde + 8 + pair[0] != *start)
		return false;
	*end = *start + (uint32_t)pair[1];
	return address < *end;
}

size_t binary_jumps(const struct binary *binary, uint64_t start, uint64_t end,
		    uint64_t targets[BINARY_SHORT_CODE])
{
	asection *text = binary->bfd ? bfd_get_section_by_name(binary->bfd, ".text") : NULL;
	bfd_byte code[BINARY_SHORT_CODE];
	size_t count = 0;

	if (!text || end - start > sizeof(code) || start - text->vma >= text->size ||
	    !bfd_get_section_contents(binary->bfd, text, code, (file_ptr)(start - text->vma), end - start))
		return 0;
	enum bfd_architecture machine = bfd_get_arch(binary->bfd);
	for (size_t at = 0; start + at + 4 <= end; at++) {
		uint64_t word = (uint64_t)bfd_getl_signed_32(code + at);

		if (machine == bfd_arch_i386 && at && code[at - 1] == 0xe9) /* jmp rel32 */
			targets[count++] = start + at + 4 + word;
		if (machine == bfd_arch_aarch64 && at % 4 == 0 && (uint32_t)word >> 26 == 0x05) /* b imm26 */
			targets[count++] = start + at + 4 * (((word & 0x3ffffff) ^ 0x2000000) - 0x2000000);
	}
	return count;
}
