/* data_symbols.h - a library of the host's may have a variable with the name of a hook, such as `accept` or
 * `mcount`. The loader has then bound it to our code, before any of that has run. */
#ifndef LIB_LOADER_DATA_SYMBOLS_H
#define LIB_LOADER_DATA_SYMBOLS_H

/* Binds them as they would be without this library. Once, before the host's constructors. */
void data_symbols_rebind(void);

#endif
