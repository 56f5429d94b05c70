/* dwarf_file.h - opens the DWARF of an object for libdw, in whichever files and form it is. */
#ifndef ANALYSE_SYMBOLS_DWARF_FILE_H
#define ANALYSE_SYMBOLS_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "analyse/symbols/dwarf_image.h"
#include "analyse/symbols/object_frames.h"

/* An ELF file as libelf and libdw see it. */
struct dwarf_source {
	int fd;
	Elf *elf;
	struct dwarf_image image; /* closed if libdw reads the file itself */
	Dwarf *dwarf;
};

/* With -gsplit-dwarf a binary has only a skeleton of each unit. The DIEs are in a .dwo file for each, or in
 * one package, a .dwp file, for all. */
struct split_units {
	ARRAY(struct dwarf_image) packages;
	bool has_sought_packages;
	const char *package_problem; /* what to say of a unit that they lack; NULL if there is no .dwp file */
	struct dwarf_image skeleton; /* a stand-in for that of the current unit */
	Dwarf *dwarf;                /* of the stand-in */
	const char *problem;         /* the first file that could not be used, and why */
};

struct dwarf_file {
	struct object_frames *group;
	struct dwarf_source main;   /* main.dwarf is NULL if there is no DWARF that can be read */
	struct dwarf_source shared; /* the file that dwz has moved common DIEs and strings to */
	struct split_units split;
};

/* Opens the DWARF in the group's debug file or binary, for dwarf_file_close(). Where DWARF exists but cannot
 * be read, these two give the profile a warning. */
void dwarf_file_open(struct dwarf_file *file, struct object_frames *group);
void dwarf_file_close(struct dwarf_file *file);

/* Opens source->elf, for dwarf_source_close(), which may be called even on failure. */
bool dwarf_source_open(struct dwarf_source *source, const char *path);
void dwarf_source_close(struct dwarf_source *source);

/* Returns the root of the unit's DIEs, which is unit_die unless that is a skeleton whose DIEs can be found.
 * They are valid until the next call, after which other DIEs may have their addresses. */
Dwarf_Die split_units_root(struct dwarf_file *file, Dwarf_Die *unit_die);
void split_units_free(struct split_units *split);

#endif
