/* instruction-lengths - reads instructions of x86-64, one on each line in hexadecimal bytes, and prints how
 * many there were. It fails at the first whose length the library gets wrong. */
#include "lib/unwind/instruction_x86_64.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	char line[256];
	unsigned long count = 0;

	for (; fgets(line, sizeof(line), stdin); count++) {
		uint8_t bytes[16] = { 0 };
		unsigned length = 0;
		struct instruction instruction;

		for (char *at = line, *end; length < sizeof(bytes); at = end, length++) {
			bytes[length] = (uint8_t)strtoul(at, &end, 16);
			if (end == at)
				break;
		}
		if (!instruction_decode(bytes, &instruction) || instruction.length != length)
			return printf("wrong: %s", line), 1;
	}
	printf("%lu\n", count);
	return 0;
}
