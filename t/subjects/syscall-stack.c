/* syscall-stack.c - calls syscall() with one argument, at the lower edge of memory that is read-only. The
 * word where a seventh argument would be is the caller's own, and another thread may be changing it. x86-64
 * only. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HALF = 1 << 20 };

long call_on(char *stack, long number, long (*function)(long, ...));
__asm__(".pushsection .text\n"
	"call_on: push %rbp; mov %rsp, %rbp; mov %rdi, %rsp; mov %rsi, %rdi; call *%rdx; leave; ret\n"
	".popsection");

int main(void)
{
	char *memory = mmap(0, 2 * (size_t)HALF, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return mprotect(memory + HALF, HALF, PROT_READ) ||
	       call_on(memory + HALF, SYS_getpid, syscall) != getpid();
}
