/* folded.c - libFuzzer's target for folded stacks. */
#include "t/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return exercise(data, size, NULL);
}
