/* demangle.h - turns the linker's symbols into the programmer's names. Results are interned. */
#ifndef ANALYSE_BASE_DEMANGLE_H
#define ANALYSE_BASE_DEMANGLE_H

#include "analyse/base/strings.h"

enum name_style {
	NAMES_MANGLED,
	NAMES_CXXFILT,  /* exactly as c++filt prints them */
	NAMES_READABLE, /* std::string for its expansion, no Rust hashes, and module::name for Fortran */
};

/* Like c++filt, treats each word of the text by itself, so "_Z1fv@plt" and "_Z1fv'2" keep their ends. */
const char *demangle(const char *text, enum name_style style, struct strings *strings);

/* "f.part.0.cold" gives "f". The symbol must be interned, and is returned if it is no clone. */
const char *without_clone_suffix(const char *symbol, struct strings *strings);

#endif
