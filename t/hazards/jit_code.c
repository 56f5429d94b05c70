// Imitates a JIT: anonymous x86-64 code with no unwind tables that keeps data in rbp.
// Stacks taken in it, or in the C it calls, may end there but must not crash or loop.
#include "hazard.h"
#include <sys/mman.h>

static const unsigned char code[] = {
	0x55,                         /* push %rbp */
	0x48, 0x89, 0xf5,             /* mov %rsi,%rbp */
	0xb9, 0x00, 0x80, 0x00, 0x00, /* mov $32768,%ecx */
	0xff, 0xc9,                   /* 1: dec %ecx */
	0x75, 0xfc,                   /* jnz 1b */
	0xff, 0xd7,                   /* call *%rdi */
	0x5d,                         /* pop %rbp */
	0xc3,                         /* ret */
};

static int callback(void)
{
	churn(128);
	spin(5000);
	return 42;
}

int main(void)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *map = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(map != MAP_FAILED);
	memcpy(map, code, sizeof(code));
	CHECK(mprotect(map, page, PROT_READ | PROT_EXEC) == 0);
	CHECK(mprotect(map + page, page, PROT_NONE) == 0);
	int (*compiled)(int (*)(void), uintptr_t) = (void *)map;

	/* Looks like a frame record, but is its own parent. */
	uintptr_t cycle[2] = { (uintptr_t)cycle, (uintptr_t)map + 15 };
	uintptr_t garbage[] = {
		1, 0xdeadbeefdeadbeef, (uintptr_t)map + page, (uintptr_t)cycle, (uintptr_t)cycle + 3,
	};
	double end = cpu_seconds() + 0.4;
	for (size_t i = 0; cpu_seconds() < end; i++)
		CHECK(compiled(callback, garbage[i % COUNT(garbage)]) == 42);
	return ok();
}
