/* pprof.c - libFuzzer's target for profile.proto. */
#include "t/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return exercise(data, size, NULL);
}
