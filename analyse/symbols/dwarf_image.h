/* dwarf_image.h - an ELF file in memory that holds only DWARF sections, uncompressed. It lets libdw read what
 * its older releases cannot: sections that are compressed with zstd, and units in a .dwp file. */
#ifndef ANALYSE_SYMBOLS_DWARF_IMAGE_H
#define ANALYSE_SYMBOLS_DWARF_IMAGE_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

/* The sections that source lines and inlined functions need. */
enum debug_section {
	DEBUG_INFO,
	DEBUG_TYPES,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_CU_INDEX,
	DEBUG_SECTIONS
};

struct extent {
	uint64_t offset, size;
};

struct dwarf_image {
	int fd; /* -1 while closed */
	uint64_t size;
	struct extent sections[DEBUG_SECTIONS]; /* the size of an absent one is 0 */
};

/* True if a DWARF section of the file is compressed, but not with zlib, which every libdw can unpack. */
bool dwarf_image_is_needed(Elf *elf);

/* Makes an image, for dwarf_image_close(), of the sections whose bit is set in `wanted`. Their names may end
 * in .dwo. Returns NULL, or leaves the image closed and returns a phrase such as "is damaged". */
const char *dwarf_image_create(struct dwarf_image *image, Elf *elf, unsigned wanted);

/* Appends bytes, which become that section. */
bool dwarf_image_append(struct dwarf_image *image, enum debug_section section, const void *bytes,
			size_t size);

/* Writes the ELF headers, after which libdw can open the descriptor. `sections` are the image's own, or parts
 * of them. It may be called again once libdw has closed the file. */
bool dwarf_image_describe(const struct dwarf_image *image, const struct extent sections[DEBUG_SECTIONS],
			  bool is_split);

/* May be called on a closed image. */
void dwarf_image_close(struct dwarf_image *image);

#endif
