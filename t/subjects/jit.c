/* jit SCENE WAYS - generates code for x86-64, and makes it known in some of these ways: r registers its
 * unwind tables and k keeps them so, g offers an image to GDB, m writes a perf map and d a jitdump file. */
#include "t/subjects/subject.h"

#include <elf.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { CODE_BYTES = 11, PAGE = 4096 };

void __register_frame(void *table), __deregister_frame(void *table);

struct entry {
	struct entry *next, *previous;
	const void *image;
	uint64_t size;
};

struct {
	uint32_t version, action;
	struct entry *relevant, *first;
} __jit_debug_descriptor = { 1, 0, NULL, NULL };

static struct image {
	Elf64_Ehdr header;
	Elf64_Shdr sections[5];
	Elf64_Sym symbols[2];
	char names[48];
	_Alignas(8) unsigned char table[60];
} image;

static struct entry entry;
static unsigned char *code;
static int map = -1, jitdump = -1;
static size_t wanted;

static bool has(char way)
{
	return strchr(scene_argument, way);
}

static FRAME void callback(void)
{
	keep(malloc(wanted));
}

static FRAME void run_generated(void)
{
	((void (*)(void (*)(void)))code)(callback);
}

static void make_image(const char *name, unsigned char frame)
{
	const unsigned char cfa = frame + 8;

	image = (struct image){
		.header = { { 0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1 },
			    ET_REL,
			    EM_X86_64,
			    1,
			    .e_shoff = offsetof(struct image, sections),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = 5,
			    .e_shstrndx = 3 },
		.sections = { [1] = { 0, SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR, (uintptr_t)code, 0,
				      CODE_BYTES },
			      { 0, SHT_SYMTAB, 0, 0, offsetof(struct image, symbols), sizeof(image.symbols),
				3 },
			      { 0, SHT_STRTAB, 0, 0, offsetof(struct image, names), sizeof(image.names) },
			      { 1, SHT_PROGBITS, 0, 0, offsetof(struct image, table), sizeof(image.table) } },
		.symbols = { [1] = { 11, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1, 0, CODE_BYTES } },
		.names = "\0.eh_frame",
		.table = { 20,          [8] = 1, 'z', 'R',  0,    1, 0x78,      16,        1,
			   0,           0x0c,    7,   8,    0x90, 1, [24] = 28, [28] = 28, [40] = CODE_BYTES,
			   [49] = 0x44, 0x0e,    cfa, 0x46, 0x0e, 8 },
	};
	snprintf(image.names + 11, sizeof(image.names) - 11, "%s", name);
	memcpy(image.table + 32, &code, sizeof(code));
}

static void write_load_record(const char *name)
{
	struct timespec now;

	CHECK(clock_gettime(CLOCK_MONOTONIC, &now) == 0);

	const uint64_t size = 56 + strlen(name) + 1 + CODE_BYTES;
	const uint64_t record[] = { size << 32,
				    (uint64_t)(now.tv_sec * 1000000000 + now.tv_nsec),
				    0,
				    (uintptr_t)code,
				    (uintptr_t)code,
				    CODE_BYTES,
				    0 };

	CHECK(write(jitdump, record, sizeof(record)) > 0 && write(jitdump, name, strlen(name) + 1) > 0 &&
	      write(jitdump, code, CODE_BYTES) > 0);
}

static void generate(const char *name, unsigned char frame)
{
	const unsigned char text[CODE_BYTES] = { 0x48, 0x83, 0xec, frame, 0xff, 0xd7,
						 0x48, 0x83, 0xc4, frame, 0xc3 };

	memcpy(code, text, sizeof(text));
	make_image(name, frame);
	if (has('m'))
		dprintf(map, "%lx %x %s\r\n\n", (long)code, CODE_BYTES, name);
	if (has('d'))
		write_load_record(name);
}

static void run_announced(void)
{
	entry = (struct entry){ .image = &image, .size = sizeof(image) };
	if (has('g'))
		__jit_debug_descriptor.first = __jit_debug_descriptor.relevant = &entry;
	if (has('r'))
		__register_frame(image.table);
	for (int i = 0; i < 1500; i++) /* enough for the cache of whole stacks */
		run_generated();
	if (has('r') && !has('k'))
		__deregister_frame(image.table);
	__jit_debug_descriptor.first = NULL;
}

/* Four functions in turn at one address. The last two have the same code. */
static FRAME void reuse(void)
{
	static const char *const names[] = { "first", "second", "_Z5thirdv", "fourth (odd, 100%)" };

	for (size_t i = 0; i < COUNT(names); i++) {
		generate(names[i], i == 1 ? 56 : 24);
		wanted = i + 1;
		run_announced();
	}
}

/* Other code takes the place of `first`, and its name comes late or never. */
static FRAME void silent(void)
{
	int file = map;

	wanted = 1;
	generate("first", 24);
	run_announced();
	map = -1;
	wanted = 2;
	generate("second", 56);
	run_announced();
	CHECK(!has('l') || (dprintf(file, "%lx b first\n%lx b second\n", (long)code, (long)code) > 0 &&
			    munmap(code, PAGE) == 0));
}

/* The parent names code of its own after the fork. */
static FRAME void forks(void)
{
	int ends[2], status;

	CHECK(fflush(stdout) == 0 && pipe(ends) == 0);
	if (fork()) {
		generate("parents", 24);
		CHECK(close(ends[1]) == 0 && wait(&status) > 0 && status == 0);
		return;
	}
	CHECK(close(ends[1]) == 0 && read(ends[0], &status, 1) == 0);
	map = -1;
	wanted = 1;
	generate("childs", 56);
	run_announced();
}

static FRAME void descend(void)
{
	static int depth;

	if (++depth < 30000)
		((void (*)(void (*)(void)))code)(descend);
	else
		spin(100000000);
}

/* Fixed work at the end of a very deep stack. It prints nothing, and must simply get done. */
static void deep(void)
{
	generate("first", 8);
	descend();
}

static FRAME void counts_beside(void)
{
	generate("first", 24);
	wanted = 1;
	for (unsigned i = 0; i < 70000; i++) {
		memcpy(code + 32, &i, sizeof(i));
		run_generated();
	}
}

static void damage(void *bytes, size_t size, unsigned *seed)
{
	for (int i = rand_r(seed) % 4; i >= 0; i--)
		((unsigned char *)bytes)[(size_t)rand_r(seed) % size] =
			(unsigned char)(rand_r(seed) % 3 ? rand_r(seed) : 0xff);
}

/* Damaged tables, images, lists and files. Link it with a __register_frame() that does not read them. */
static void hostile(void)
{
	unsigned seed = 1;

	wanted = 1;
	for (int round = 0; round < 3000; round++) {
		generate("name", (unsigned char)(8 + round % 7 * 16));
		entry = (struct entry){ round % 500 ? NULL : &entry, .image = &image, .size = sizeof(image) };
		if (round % 2)
			damage(image.table, sizeof(image.table), &seed);
		else
			damage(round % 10 ? (void *)&image : &entry,
			       round % 10 ? sizeof(image) : sizeof(entry), &seed);
		__jit_debug_descriptor.first = &entry;
		if (round % 4 == 1)
			__register_frame(image.table);
		run_generated();
		__deregister_frame(image.table);
		CHECK(round % 50 || (write(map, &image, sizeof(image)) > 0 &&
				     (round < 2000 || write(jitdump, &image, sizeof(image)) > 0)));
	}
}

static FRAME void in_fiber(void)
{
	run_announced();
}

static void fiber(void)
{
	static char stack[1 << 18];
	ucontext_t outer, inner;

	generate("first", 24);
	wanted = 1;
	CHECK(getcontext(&inner) == 0);
	inner.uc_stack = (stack_t){ stack, 0, sizeof(stack) };
	inner.uc_link = &outer;
	makecontext(&inner, in_fiber, 0);
	CHECK(swapcontext(&outer, &inner) == 0);
}

static void open_files(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	CHECK(!has('m') || ((map = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600)) >= 0 && puts(path) >= 0));
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	CHECK(!has('d') || ((jitdump = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600)) >= 0 &&
			    write(jitdump, (uint32_t[10]){ 0x4a695444, 1, 40, EM_X86_64 }, 40) == 40 &&
			    mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, jitdump, 0) != MAP_FAILED));
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = { { "reuse", reuse },
					       { "hostile", hostile },
					       { "fiber", fiber },
					       { "silent", silent },
					       { "deep", deep },
					       { "forks", forks },
					       { "counts-beside", counts_beside } };

	scene_argument = argv[argc - 1];
	code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(code != MAP_FAILED);
	open_files();
	return play_scene(scenes, COUNT(scenes), argc, argv);
}
