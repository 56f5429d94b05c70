/* split_units.c - finds the DIEs of a unit that was compiled with -gsplit-dwarf, where libdw does not.
 * libdw reads .dwp files only since 0.191, and has no call that joins a skeleton to a unit from elsewhere. It
 * does open the .dwo file that a skeleton names. So the unit's parts are presented as a .dwo file in memory,
 * and libdw is given a stand-in for the skeleton which names that file. Section 7.3.5 of DWARF 5 describes
 * packages. */
#include "analyse/symbols/dwarf_file.h"

#include <dwarf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct skeleton {
	Dwarf_Die *die;
	Dwarf_Half version;
	uint8_t address_size;
	uint64_t id;
};

/* The start of .debug_cu_index. A hash table of `slots` unit ids follows, and then the row of each slot, the
 * kind of each column, the rows of offsets and the rows of sizes. */
struct index_header {
	uint32_t version, columns, units, slots;
};

enum { MAX_COLUMNS = 16 };

static bool read_index(const struct dwarf_image *package, uint64_t offset, void *value, size_t size)
{
	const struct extent index = package->sections[DEBUG_CU_INDEX];

	return offset + size <= index.size &&
	       pread(package->fd, value, size, (off_t)(index.offset + offset)) == (ssize_t)size;
}

/* Returns the unit's row, counted from 1, or 0. */
static uint32_t find_row(const struct dwarf_image *package, const struct index_header *header, uint64_t id)
{
	const uint64_t mask = header->slots - 1, rows = sizeof(*header) + 8 * (uint64_t)header->slots;
	uint64_t slot = id & mask, found;
	uint32_t row;

	for (uint32_t i = 0; i < header->slots; i++, slot = (slot + ((id >> 32 & mask) | 1)) & mask) {
		if (!read_index(package, sizeof(*header) + 8 * slot, &found, sizeof(found)) ||
		    !read_index(package, rows + 4 * slot, &row, sizeof(row)) || !row)
			break;
		if (found == id)
			return row <= header->units ? row : 0;
	}
	return 0;
}

/* Returns DEBUG_SECTIONS for a column that is not needed. Version 2 is GNU's, for DWARF 4. */
static enum debug_section section_of_column(uint32_t kind, uint32_t version)
{
	static const struct {
		uint32_t kind, least_version;
		enum debug_section section;
	} columns[] = {
		{ 1, 2, DEBUG_INFO },        { 3, 2, DEBUG_ABBREV },   { 4, 2, DEBUG_LINE },
		{ 6, 2, DEBUG_STR_OFFSETS }, { 8, 5, DEBUG_RNGLISTS },
	};

	for (size_t i = 0; i < LENGTH(columns); i++)
		if (columns[i].kind == kind && version >= columns[i].least_version)
			return columns[i].section;
	return DEBUG_SECTIONS;
}

/* Gives the parts of the package's sections that belong to the unit. `parts` starts as zeroes. */
static bool find_parts(const struct dwarf_image *package, uint64_t id, struct extent parts[DEBUG_SECTIONS])
{
	struct index_header header;
	uint32_t kinds[MAX_COLUMNS], offsets[MAX_COLUMNS], sizes[MAX_COLUMNS];

	if (!read_index(package, 0, &header, sizeof(header)) ||
	    (header.version != 2 && header.version != 5) || header.columns > MAX_COLUMNS)
		return false;
	const uint64_t row = find_row(package, &header, id), row_size = 4 * (uint64_t)header.columns;
	const uint64_t table = sizeof(header) + 12 * (uint64_t)header.slots;
	if (!row || !read_index(package, table, kinds, row_size) ||
	    !read_index(package, table + row * row_size, offsets, row_size) ||
	    !read_index(package, table + (header.units + row) * row_size, sizes, row_size))
		return false;
	parts[DEBUG_STR] = package->sections[DEBUG_STR];
	for (uint32_t i = 0; i < header.columns; i++) {
		const enum debug_section section = section_of_column(kinds[i], header.version);

		if (section == DEBUG_SECTIONS)
			continue;
		if ((uint64_t)offsets[i] + sizes[i] > package->sections[section].size)
			return false;
		parts[section] = (struct extent){ package->sections[section].offset + offsets[i], sizes[i] };
	}
	return true;
}

/* A section of the stand-in, which has one DIE with at most six attributes. */
struct small_section {
	uint8_t bytes[128];
	size_t size;
};

static void put_number(struct small_section *section, uint64_t number, size_t size)
{
	for (; size--; number >>= 8)
		section->bytes[section->size++] = (uint8_t)number;
}

static void put_leb128(struct small_section *section, unsigned number)
{
	for (; number >= 0x80; number >>= 7)
		put_number(section, number | 0x80, 1);
	put_number(section, number, 1);
}

static void declare(struct small_section *abbrev, unsigned attribute, unsigned form)
{
	put_leb128(abbrev, attribute);
	put_leb128(abbrev, form);
}

/* Writes a skeleton that has the addresses and bases of the real one, but names this descriptor's file. */
static bool write_stand_in(struct dwarf_image *image, const struct skeleton *skeleton, int fd)
{
	static const unsigned bases[] = { DW_AT_addr_base, DW_AT_GNU_addr_base, DW_AT_GNU_ranges_base };
	const bool is_gnu = skeleton->version < 5;
	struct small_section abbrev = { .size = 0 }, info = { .size = 4 };
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	put_number(&info, skeleton->version, 2);
	if (is_gnu) {
		put_number(&info, 0, 4); /* the offset in .debug_abbrev */
		put_number(&info, skeleton->address_size, 1);
	} else {
		put_number(&info, DW_UT_skeleton, 1);
		put_number(&info, skeleton->address_size, 1);
		put_number(&info, 0, 4);
		put_number(&info, skeleton->id, 8);
	}
	put_leb128(&info, 1); /* the abbreviation's code */
	put_leb128(&abbrev, 1);
	put_leb128(&abbrev, is_gnu ? DW_TAG_compile_unit : DW_TAG_skeleton_unit);
	put_number(&abbrev, DW_CHILDREN_no, 1);
	declare(&abbrev, is_gnu ? DW_AT_GNU_dwo_name : DW_AT_dwo_name, DW_FORM_string);
	info.size += (size_t)sprintf((char *)info.bytes + info.size, "/proc/self/fd/%d", fd) + 1;
	if (is_gnu) {
		declare(&abbrev, DW_AT_GNU_dwo_id, DW_FORM_data8);
		put_number(&info, skeleton->id, 8);
	}
	if (dwarf_lowpc(skeleton->die, &number) == 0) {
		declare(&abbrev, DW_AT_low_pc, DW_FORM_addr);
		put_number(&info, number, skeleton->address_size == 4 ? 4 : 8);
	}
	for (size_t i = 0; i < LENGTH(bases); i++)
		if (dwarf_formudata(dwarf_attr(skeleton->die, bases[i], &attribute), &number) == 0) {
			declare(&abbrev, bases[i], DW_FORM_sec_offset);
			put_number(&info, number, 4);
		}
	put_number(&abbrev, 0, 3); /* ends the attributes and the table */
	info.bytes[0] = (uint8_t)(info.size - 4);
	return dwarf_image_append(image, DEBUG_ABBREV, abbrev.bytes, abbrev.size) &&
	       dwarf_image_append(image, DEBUG_INFO, info.bytes, info.size) &&
	       dwarf_image_describe(image, image->sections, false);
}

/* libdw may take a .dwo file although it cannot unpack all of its sections. */
static bool is_readable(Dwarf_Die *root)
{
	return root->addr && dwarf_diename(root);
}

/* Has libdw read these parts of an image as the skeleton's unit. It checks that the unit's id is the same. */
static bool join(struct dwarf_file *file, const struct skeleton *skeleton, const struct dwarf_image *image,
		 const struct extent parts[DEBUG_SECTIONS], Dwarf_Die *root)
{
	struct split_units *split = &file->split;
	Dwarf_CU *unit;

	dwarf_end(split->dwarf);
	split->dwarf = NULL;
	if (split->skeleton.fd < 0 &&
	    dwarf_image_create(&split->skeleton, dwarf_getelf(file->main.dwarf),
			       1U << DEBUG_ADDR | 1U << DEBUG_RANGES | 1U << DEBUG_RNGLISTS))
		return false;
	return dwarf_image_describe(image, parts, true) &&
	       write_stand_in(&split->skeleton, skeleton, image->fd) &&
	       (split->dwarf = dwarf_begin(split->skeleton.fd, DWARF_C_READ)) &&
	       dwarf_get_units(split->dwarf, NULL, &unit, NULL, NULL, NULL, root) == 0 && is_readable(root);
}

/* Returns false, and leaves the image closed, if the file is missing or cannot be used. In the second case it
 * also sets *problem, unless that is set. */
static bool load_image(struct dwarf_image *image, const char *path, const char **problem,
		       struct strings *strings)
{
	struct dwarf_source source;

	image->fd = -1;
	if (access(path, F_OK) != 0)
		return false;
	const char *reason = dwarf_source_open(&source, path) ? dwarf_image_create(image, source.elf, ~0U)
							      : "cannot be read";
	dwarf_source_close(&source);
	if (reason && !*problem)
		*problem = strings_format(strings, "%s %s", path, reason);
	return !reason;
}

/* Returns, for array_free(), the places of a file with this base name: the folders of --symbol-path, and
 * those of the binary and of its debug file. */
static path_list places_of(const struct object_frames *group, const char *name)
{
	const struct symbol_options *options = group->index->options;
	const struct binary *files[] = { &group->binary, &group->debug };
	struct strings *strings = group->profile->strings;
	path_list paths = { 0 };

	for (uint32_t i = 0; i < options->folders.count; i++)
		*array_push(&paths) = strings_format(strings, "%s/%s", options->folders.items[i], name);
	for (size_t i = 0; i < LENGTH(files); i++)
		if (files[i]->bfd)
			*array_push(&paths) = locate_beside(bfd_get_filename(files[i]->bfd), name, strings);
	return paths;
}

static void load_packages(struct dwarf_file *file)
{
	const struct object_frames *group = file->group;
	struct strings *strings = group->profile->strings;
	const char *ran = locate_real_path(group->object->path, strings);
	path_list paths = places_of(group, strings_format(strings, "%s.dwp", path_base(ran)));
	TABLE(const char *) seen = { 0 };
	struct dwarf_image package;

	*array_push(&paths) = strings_format(strings, "%s.dwp", ran);
	*array_push(&paths) = strings_format(strings, "%s.dwp", group->object->path);
	if (group->binary.bfd)
		*array_push(&paths) = strings_format(strings, "%s.dwp", bfd_get_filename(group->binary.bfd));
	for (uint32_t i = 0; i < paths.count; i++) {
		const char *real = locate_real_path(paths.items[i], strings);
		const uint32_t known = seen.count;

		if (table_intern(&seen, &real, sizeof(real)) == known &&
		    load_image(&package, real, &file->split.package_problem, strings)) {
			*array_push(&file->split.packages) = package;
			file->split.package_problem =
				file->split.package_problem
					?: strings_format(strings, "%s %s", real,
							  package.sections[DEBUG_INFO].size
								  ? "is damaged or of another build"
								  : "holds no units; where GNU's dwp is too "
								    "old for DWARF 5, use llvm-dwp");
		}
	}
	table_free(&seen);
	array_free(&paths);
}

static bool find_in_packages(struct dwarf_file *file, const struct skeleton *skeleton, Dwarf_Die *root)
{
	struct split_units *split = &file->split;

	if (!split->has_sought_packages)
		load_packages(file);
	split->has_sought_packages = true;
	for (uint32_t i = 0; i < split->packages.count; i++) {
		struct extent parts[DEBUG_SECTIONS] = { 0 };

		if (find_parts(&split->packages.items[i], skeleton->id, parts) &&
		    join(file, skeleton, &split->packages.items[i], parts, root))
			return true;
	}
	return false;
}

/* Finds a .dwo file that has moved, or is compressed with zstd. Returns NULL, or why there is none. */
static const char *find_in_dwo(struct dwarf_file *file, const struct skeleton *skeleton, Dwarf_Die *root)
{
	struct strings *strings = file->group->profile->strings;
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(skeleton->die, DW_AT_comp_dir, &attribute));
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton->die, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(skeleton->die, DW_AT_GNU_dwo_name, &attribute))
			?: "a .dwo file";
	const char *built = folder && *name != '/' ? strings_format(strings, "%s/%s", folder, name) : name;
	const char *problem = file->split.package_problem;
	path_list paths = places_of(file->group, path_base(name));
	struct dwarf_image image;
	bool found = false;

	*array_push(&paths) = built;
	for (uint32_t i = 0; !found && i < paths.count; i++)
		if (load_image(&image, paths.items[i], &problem, strings)) {
			found = join(file, skeleton, &image, image.sections, root);
			problem = problem
					  ?: strings_format(strings, "%s is damaged or of another build",
							    paths.items[i]);
			dwarf_image_close(&image); /* libdw has mapped it */
		}
	array_free(&paths);
	return found ? NULL : problem ?: strings_format(strings, "there is neither %s nor a .dwp file", built);
}

Dwarf_Die split_units_root(struct dwarf_file *file, Dwarf_Die *unit_die)
{
	struct skeleton skeleton = { .die = unit_die };
	Dwarf_Die root;
	uint8_t type;

	if (dwarf_cu_info(unit_die->cu, &skeleton.version, &type, NULL, &root, &skeleton.id,
			  &skeleton.address_size, NULL) != 0 ||
	    type != DW_UT_skeleton)
		return *unit_die;
	if (is_readable(&root) || find_in_packages(file, &skeleton, &root))
		return root;

	const char *problem = find_in_dwo(file, &skeleton, &root);
	file->split.problem = file->split.problem ?: problem;
	return problem ? *unit_die : root;
}

void split_units_free(struct split_units *split)
{
	dwarf_end(split->dwarf);
	dwarf_image_close(&split->skeleton);
	for (uint32_t i = 0; i < split->packages.count; i++)
		dwarf_image_close(&split->packages.items[i]);
	array_free(&split->packages);
}
