#include "analyse/symbols/dwarf_image.h"

#include <gelf.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "analyse/base/strings.h"

#define DAMAGED "is damaged"
#define NO_MEMORY "does not fit in memory"

enum { COMPRESSION_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which elf.h has only since glibc 2.37 */

static const char *const section_names[DEBUG_SECTIONS] = {
	[DEBUG_INFO] = ".debug_info",
	[DEBUG_TYPES] = ".debug_types",
	[DEBUG_ABBREV] = ".debug_abbrev",
	[DEBUG_STR] = ".debug_str",
	[DEBUG_STR_OFFSETS] = ".debug_str_offsets",
	[DEBUG_LINE] = ".debug_line",
	[DEBUG_LINE_STR] = ".debug_line_str",
	[DEBUG_ADDR] = ".debug_addr",
	[DEBUG_RANGES] = ".debug_ranges",
	[DEBUG_RNGLISTS] = ".debug_rnglists",
	[DEBUG_CU_INDEX] = ".debug_cu_index",
};

/* The start of an image. Section 0 is empty, as ELF demands, and section 1 holds the names. */
struct image_headers {
	Elf64_Ehdr file;
	Elf64_Shdr sections[2 + DEBUG_SECTIONS];
	char names[2 + DEBUG_SECTIONS][32];
};

/* Returns DEBUG_SECTIONS for a section of another kind, or one without contents. */
static enum debug_section kind_of(Elf *elf, Elf_Scn *section)
{
	GElf_Shdr header;
	size_t names;
	const char *name = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
					   elf_getshdrstrndx(elf, &names) == 0
				   ? elf_strptr(elf, names, header.sh_name)
				   : NULL;

	for (enum debug_section kind = 0; name && kind < DEBUG_SECTIONS; kind++) {
		const char *rest =
			string_starts(name, section_names[kind]) ? name + strlen(section_names[kind]) : NULL;

		if (rest && (!*rest || !strcmp(rest, ".dwo")))
			return kind;
	}
	return DEBUG_SECTIONS;
}

bool dwarf_image_is_needed(Elf *elf)
{
	GElf_Chdr compression;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (kind_of(elf, section) != DEBUG_SECTIONS && gelf_getchdr(section, &compression) &&
		    compression.ch_type != ELFCOMPRESS_ZLIB)
			return true;
	return false;
}

static bool append_bytes(struct dwarf_image *image, const char *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written = pwrite(image->fd, bytes + done, size - done, (off_t)image->size);

		if (written <= 0)
			return false;
		done += (size_t)written;
		image->size += (uint64_t)written;
	}
	return true;
}

bool dwarf_image_append(struct dwarf_image *image, enum debug_section section, const void *bytes, size_t size)
{
	image->sections[section] = (struct extent){ image->size, size };
	return append_bytes(image, bytes, size);
}

#ifdef HAVE_ZSTD
/* It unpacks block by block, so a size that a damaged header claims costs no memory. */
static const char *append_zstd(struct dwarf_image *image, const char *packed, size_t packed_size,
			       uint64_t size)
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer in = { packed, packed_size, 0 };
	const uint64_t start = image->size;
	const char *problem = stream && !ZSTD_isError(ZSTD_initDStream(stream)) ? NULL : NO_MEMORY;
	char block[65536];

	/* A linker that compresses in parallel writes several frames. `pending` is 0 at the end of each. */
	for (size_t pending = 1; !problem && (pending || in.pos < in.size);) {
		ZSTD_outBuffer out = { block, sizeof(block), 0 };
		const size_t before = in.pos;

		pending = ZSTD_decompressStream(stream, &out, &in);
		if (ZSTD_isError(pending) || (!out.pos && in.pos == before) ||
		    image->size - start + out.pos > size)
			problem = DAMAGED;
		else if (!append_bytes(image, block, out.pos))
			problem = NO_MEMORY;
	}
	ZSTD_freeDStream(stream);
	return problem ?: image->size - start == size ? NULL : DAMAGED;
}
#else
static const char *append_zstd(struct dwarf_image *image, const char *packed, size_t packed_size,
			       uint64_t size)
{
	(void)image;
	(void)packed;
	(void)packed_size;
	(void)size;
	return "is compressed with zstd, which needs elfutils 0.189 or an ipp that was built with libzstd";
}
#endif

static const char *copy_section(struct dwarf_image *image, Elf *elf, Elf_Scn *section,
				enum debug_section kind)
{
	GElf_Chdr compression;
	const bool stays_packed = gelf_getchdr(section, &compression) && elf_compress(section, 0, 0) < 0;
	const Elf_Data *data = elf_getdata(section, NULL);

	if (!data || (data->d_size && !data->d_buf))
		return DAMAGED;
	if (!stays_packed)
		return dwarf_image_append(image, kind, data->d_buf, data->d_size) ? NULL : NO_MEMORY;

	const size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	if (compression.ch_type == ELFCOMPRESS_ZLIB || data->d_size < header_size)
		return DAMAGED;
	if (compression.ch_type != COMPRESSION_ZSTD)
		return "is compressed in a way that this release of elfutils is too old for";
	image->sections[kind] = (struct extent){ image->size, compression.ch_size };
	return append_zstd(image, (const char *)data->d_buf + header_size, data->d_size - header_size,
			   compression.ch_size);
}

const char *dwarf_image_create(struct dwarf_image *image, Elf *elf, unsigned wanted)
{
	const char *ident = elf_getident(elf, NULL);

	*image = (struct dwarf_image){ .fd = -1, .size = sizeof(struct image_headers) };
	if (!ident)
		return "is not an ELF file";
	if (ident[EI_DATA] != ELFDATA2LSB)
		return "is for a big-endian CPU";
	image->fd = memfd_create("ipp-dwarf", MFD_CLOEXEC);

	const char *problem = image->fd < 0 ? NO_MEMORY : NULL;
	for (Elf_Scn *section = NULL; !problem && (section = elf_nextscn(elf, section));) {
		const enum debug_section kind = kind_of(elf, section);

		if (kind != DEBUG_SECTIONS && (wanted & 1U << kind))
			problem = copy_section(image, elf, section, kind);
	}
	if (problem)
		dwarf_image_close(image);
	return problem;
}

static void add_header(struct image_headers *headers, const char *name, const char *suffix, uint32_t type,
		       struct extent extent)
{
	const uint32_t index = headers->file.e_shnum++;

	snprintf(headers->names[index], sizeof(headers->names[index]), "%s%s", name, suffix);
	headers->sections[index] = (Elf64_Shdr){ .sh_name = index * (uint32_t)sizeof(headers->names[index]),
						 .sh_type = type,
						 .sh_offset = extent.offset,
						 .sh_size = extent.size,
						 .sh_addralign = 1 };
}

bool dwarf_image_describe(const struct dwarf_image *image, const struct extent sections[DEBUG_SECTIONS],
			  bool is_split)
{
	struct image_headers headers = {
		.file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				       EV_CURRENT },
			  .e_type = ET_DYN,
			  .e_version = EV_CURRENT,
			  .e_shoff = offsetof(struct image_headers, sections),
			  .e_ehsize = sizeof(Elf64_Ehdr),
			  .e_shentsize = sizeof(Elf64_Shdr),
			  .e_shnum = 1,
			  .e_shstrndx = 1 },
	};

	add_header(&headers, ".shstrtab", "", SHT_STRTAB,
		   (struct extent){ offsetof(struct image_headers, names), sizeof(headers.names) });
	for (enum debug_section kind = 0; kind < DEBUG_SECTIONS; kind++)
		if (sections[kind].size && kind != DEBUG_CU_INDEX)
			add_header(&headers, section_names[kind], is_split ? ".dwo" : "", SHT_PROGBITS,
				   sections[kind]);
	return pwrite(image->fd, &headers, sizeof(headers), 0) == sizeof(headers);
}

void dwarf_image_close(struct dwarf_image *image)
{
	if (image->fd >= 0)
		close(image->fd);
	image->fd = -1;
}
