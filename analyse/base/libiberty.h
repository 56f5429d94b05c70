/* libiberty.h - includes libiberty's headers, from where Debian or Fedora keeps them, and evens out its
 * releases. Fedora and Enterprise Linux have only demangle.h and libiberty.h, so no other header of it may be
 * used. */
#ifndef ANALYSE_BASE_LIBIBERTY_H
#define ANALYSE_BASE_LIBIBERTY_H

#define HAVE_DECL_BASENAME 1
#define HAVE_DECL_ASPRINTF 1
#define HAVE_DECL_VASPRINTF 1

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* Before binutils 2.32 there is no limit to lift. */
#ifndef DMGL_NO_RECURSE_LIMIT
#define DMGL_NO_RECURSE_LIMIT 0
#endif

/* NULL before binutils 2.34, and no macro tells the release. A weak reference takes nothing out of an
 * archive, but this function shares its object file with rust_demangle(), which demangle.c also calls. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
int rust_demangle_callback(const char *, int, demangle_callbackref, void *) __attribute__((weak));

#endif
