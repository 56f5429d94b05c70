/* helper_tls.h - thread-local storage for a helper thread.
 *
 * pthread_create() would give it a copy of the host's static TLS, which in Fortran can hold hundreds of
 * megabytes of thread-private arrays. A helper thread needs only the library's own variables and libc's. Code
 * finds those at fixed distances from the thread pointer, so the layout is kept, with holes for the large
 * blocks. glibc's descriptor of the thread has no id and no vector of TLS blocks, so the thread must reach
 * neither __tls_get_addr() nor a lock of libc's that records its owner. */
#ifndef LIB_RECORD_HELPER_TLS_H
#define LIB_RECORD_HELPER_TLS_H

#include <stdint.h>

/* Returns a thread pointer for one thread at a time, or 0 without memory. It is never freed. Call this at the
 * start. */
uintptr_t helper_tls_make(void);

/* Gives the library's own variables their initial values again. Signal-safe. */
void helper_tls_reset(uintptr_t pointer);

#endif
