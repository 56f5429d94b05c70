/* hold BLOCKS - takes that many small blocks, keeps them all, and then frees them. */
#include <stdlib.h>

struct block {
	struct block *next;
};

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	struct block *volatile first = NULL;

	for (long i = 0; i < count; i++) {
		struct block *block = malloc(16 + (size_t)(i * 37 % 64));

		if (!block)
			abort();
		block->next = first;
		first = block;
	}
	while (first) {
		struct block *block = first;

		first = block->next;
		free(block);
	}
	return count > 0 ? 0 : 2;
}
