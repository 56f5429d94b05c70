/* jit SCENE WAYS - generates code for x86-64, and makes it known in some of these ways: r registers its
 * unwind tables and k keeps them so, g offers an image to GDB, m writes a perf map and d a jitdump file.
 * With b the map is buffered, and with y the tables are registered through dlsym(). */
#include "t/subjects/subject.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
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
static FILE *buffered_map;
static size_t wanted;
static int calls = 1500; /* enough for the cache of whole stacks */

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
	if (has('b'))
		fprintf(buffered_map, "%lx %x %s\n", (long)code, CODE_BYTES, name);
	else if (has('m'))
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
	if (has('y'))
		((void (*)(void *))dlsym(RTLD_DEFAULT, "__register_frame"))(image.table);
	for (int i = 0; i < calls; i++)
		run_generated();
	if ((has('r') || has('y')) && !has('k'))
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

static void generate_numbered(size_t number)
{
	char name[32];

	snprintf(name, sizeof(name), "f%zu", number);
	generate(name, (unsigned char)(8 + number % 5 * 16));
	wanted = number;
}

static FRAME void hundred(void)
{
	calls = 1;
	for (size_t i = 1; i <= 100; i++) {
		generate_numbered(i);
		run_announced();
	}
}

/* Only the last of many functions at one address runs. With q it gets no name. */
static FRAME void last_runs(void)
{
	for (size_t i = 1; i <= 300; i++) {
		map = i == 300 && has('q') ? -1 : map;
		generate_numbered(i);
		calls = i == 300;
		if (calls &&
		    has('f')) { /* names of other code fill the buffer, before the last one's is written */
			CHECK(fprintf(buffered_map, "%lx b f299\n1 1 %4096s\n", (long)code, "other") > 0);
			generate_numbered(i);
		}
		run_announced();
	}
}

static FRAME void once(void)
{
	generate_numbered(1);
	run_announced();
}

/* Such functions differ only far from their calls. */
static void generate_long(size_t end)
{
	const unsigned char frame = (unsigned char)(8 + 16 * wanted);

	memset(code, 0x90, end);
	memcpy(code, (unsigned char[]){ 0x48, 0x83, 0xec, frame }, 4);
	memcpy(code + 100, (unsigned char[]){ 0xff, 0xd7 }, 2);
	memcpy(code + end, (unsigned char[]){ 0x48, 0x83, 0xc4, frame, 0xc3 }, 5);
	dprintf(map, "%lx %zx f%zu\n", (long)code, end + 5, wanted);
}

/* Each function leaves the end of the one before it in place. */
static FRAME void far_ends(void)
{
	for (wanted = 1; wanted <= 5; wanted++) {
		generate_long(250 - 10 * wanted);
		run_generated();
		code[150] = 0xfc; /* a patch that leaves the rule as it is */
		run_generated();
	}
}

/* The page in which the first function ends is gone when the second runs. With s all signals are blocked. */
static FRAME void shrinks(void)
{
	sigset_t all;

	CHECK(sigfillset(&all) == 0 && (!has('s') || sigprocmask(SIG_BLOCK, &all, NULL) == 0));
	wanted = 1;
	generate_long(PAGE + 16);
	run_generated();
	CHECK(munmap(code + PAGE, PAGE) == 0);
	wanted = 2;
	generate_long(200);
	run_generated();
}

/* 30,000 functions stay known at once, and then each runs. With t they share one table. */
static FRAME void crowd(void)
{
	enum { FUNCTIONS = 30000, COMMON_BYTES = 24, OWN_BYTES = 32 };
	struct image *images = calloc(FUNCTIONS, sizeof(*images));
	struct entry *entries = calloc(FUNCTIONS, sizeof(*entries));
	unsigned char *table = calloc(FUNCTIONS + 1, OWN_BYTES);
	unsigned char *area = mmap(NULL, 64L * FUNCTIONS, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(images && entries && table && area != MAP_FAILED);
	for (size_t i = 0; i < FUNCTIONS; i++) {
		const uint32_t offset = (uint32_t)(COMMON_BYTES + i * OWN_BYTES), back = offset + 4;

		code = area + 64 * i;
		generate_numbered(i % 2 + 1);
		images[i] = image;
		memcpy(table, image.table, COMMON_BYTES);
		memcpy(table + offset, image.table + COMMON_BYTES, OWN_BYTES);
		memcpy(table + back, &back, sizeof(back));
		entries[i] = (struct entry){ i ? &entries[i - 1] : NULL,
					     i + 1 < FUNCTIONS ? &entries[i + 1] : NULL, &images[i],
					     sizeof(image) };
		if (has('r'))
			__register_frame(images[i].table);
	}
	if (has('t'))
		__register_frame(table);
	if (has('g'))
		__jit_debug_descriptor.first = &entries[FUNCTIONS - 1];
	for (size_t i = 0; i < FUNCTIONS; i++) {
		code = area + 64 * i;
		wanted = i % 2 + 1;
		run_generated();
	}
	keep(images), keep(entries), keep(table);
}

/* The files go on for far longer than a dump can read. */
static FRAME void endless(void)
{
	once();
	CHECK(fflush(stdout) == 0 && (!has('m') || ftruncate(map, 1L << 40) == 0));
	for (int i = 0; has('d') && i < 500; i++) {
		static uint64_t records[1 << 12];

		for (size_t k = 0; k < COUNT(records); k += 2)
			records[k] = 3 | UINT64_C(16) << 32;
		CHECK(write(jitdump, records, sizeof(records)) > 0);
	}
	raise(SIGTERM);
}

static void open_files(void);

/* A child and a grandchild each begin files of their own, and the latter runs code of all three. */
static FRAME void inherits(void)
{
	int status;

	for (size_t i = 1; i <= 3; i++, code += 64) {
		generate_numbered(i);
		CHECK(fflush(stdout) == 0);
		if (i == 3)
			break;
		if (i == 1 || !has('d')) {
			if (fork())
				_exit(wait(&status) < 0 || status);
			open_files();
		}
	}
	for (; wanted; wanted--, code -= 64)
		run_announced();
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
	CHECK(!has('b') || (buffered_map = fdopen(map, "w")));
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	CHECK(!has('d') || ((jitdump = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600)) >= 0 &&
			    write(jitdump, (uint32_t[10]){ 0x4a695444, 1, 40, EM_X86_64 }, 40) == 40 &&
			    mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, jitdump, 0) != MAP_FAILED));
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "reuse", reuse },       { "hostile", hostile },     { "fiber", fiber },
		{ "silent", silent },     { "deep", deep },           { "forks", forks },
		{ "hundred", hundred },   { "last-runs", last_runs }, { "once", once },
		{ "far-ends", far_ends }, { "crowd", crowd },         { "shrinks", shrinks },
		{ "endless", endless },   { "inherits", inherits },   { "counts-beside", counts_beside }
	};

	scene_argument = argv[argc - 1];
	code = mmap(NULL, 2L * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(code != MAP_FAILED);
	open_files();
	return play_scene(scenes, COUNT(scenes), argc, argv);
}
