/* libiberty.h - includes libiberty's headers, from where Debian or Fedora keeps them. */
#ifndef ANALYSE_BASE_LIBIBERTY_H
#define ANALYSE_BASE_LIBIBERTY_H

#define HAVE_DECL_BASENAME 1
#define HAVE_DECL_ASPRINTF 1
#define HAVE_DECL_VASPRINTF 1

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#include <libiberty/hashtab.h>
#else
#include <demangle.h>
#include <hashtab.h>
#endif

#endif
