/* gmon.c - libFuzzer's target for gmon.out. The program, from gmon-program.s, lies beside it. */
#include <errno.h>
#include <limits.h>

#include "t/fuzz/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char program[PATH_MAX];

	snprintf(program, sizeof(program), "%.*sgmon-program",
		 (int)(program_invocation_short_name - program_invocation_name), program_invocation_name);
	return exercise(data, size, program);
}
