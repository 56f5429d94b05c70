/* perf.c - libFuzzer's target for perf script's output. */
#include "t/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return exercise(data, size, NULL);
}
