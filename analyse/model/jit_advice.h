/* jit_advice.h - tells the user how to make a JIT compiler give the names of its code. */
#ifndef ANALYSE_MODEL_JIT_ADVICE_H
#define ANALYSE_MODEL_JIT_ADVICE_H

#include "analyse/model/profile.h"

/* Returns whole sentences, from the profile's pool, for the runtimes whose files are among its objects. If
 * there is none, they name the ways in which any runtime can give names. */
const char *jit_advice(const struct profile *profile);

#endif
