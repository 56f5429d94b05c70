/* eh_frame.c - finds the bounds of a function from its unwind table, which a stripped binary still has.
 * It searches .eh_frame_hdr, which is a sorted table of pairs: the start of a range of code, and the frame
 * description entry (FDE) for it. The chapter "Exception Frames" of the LSB has the layout. */
#include "analyse/symbols/binary.h"

#include <string.h>

/* Reads two signed 32-bit numbers at an ELF address in the section. */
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

bool eh_frame_find_range(const struct binary *binary, uint64_t address, uint64_t *start, uint64_t *end)
{
	/* The version, and the encodings of the pointer to .eh_frame, of the count and of the pairs. Linkers
	 * all use these, so no others are decoded. */
	static const bfd_byte usual_header[] = { 1, 0x1b, 0x03, 0x3b };
	bfd *file = binary->bfd;
	asection *table = file ? bfd_get_section_by_name(file, ".eh_frame_hdr") : NULL;
	asection *frames = file ? bfd_get_section_by_name(file, ".eh_frame") : NULL;
	bfd_byte header[sizeof(usual_header)];
	uint64_t pair[2], fde = 0;

	if (!table || !frames || !bfd_get_section_contents(file, table, header, 0, sizeof(header)) ||
	    memcmp(header, usual_header, sizeof(usual_header)) != 0 ||
	    !read_pair(file, table, table->vma + 4, pair))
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
	/* The FDE's encoding is not looked up. If its start, read as a 32-bit offset from that field, agrees
	 * with the table, then the next 32 bits are the length of the range. */
	if (!fde || !read_pair(file, frames, fde + 8, pair) || fde + 8 + pair[0] != *start)
		return false;
	*end = *start + (uint32_t)pair[1];
	return address < *end;
}
