/* gperftools.c - libFuzzer's target for gperftools' CPU and heap profiles, and jemalloc's heap profiles. */
#include "t/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return exercise(data, size, NULL);
}
