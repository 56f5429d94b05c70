/* kernel_names.c - reads /proc/kallsyms into a sorted table, and makes a site for each function when it is
 * first asked for. */
#include "lib/modes/time/kernel_names.h"

#include "lib/base/line_reader.h"
#include "lib/base/pages.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/base/text.h"
#include "lib/unwind/named_sites.h"

#include <string.h>

enum { MAX_SYMBOLS = 400000, MAX_FUNCTION_BYTES = 1 << 18 };

struct symbol {
	uint64_t address;
	uint32_t name; /* an offset in `names` */
	_Atomic uint32_t site;
};

static struct table {
	size_t count, name_bytes;
	char lines[32 << 10];
	struct symbol symbols[MAX_SYMBOLS];
	char names[MAX_SYMBOLS * 32];
} * _Atomic loaded;

_Atomic uint64_t kernel_names_bytes_read;

/* A line has an address, a type and a name. For a module's symbol, a tab and the module's name follow. */
static void add_line(char *line, uint64_t offset, void *argument)
{
	struct table *table = argument;
	uint64_t address = 0;

	store_relaxed(&kernel_names_bytes_read, offset);
	for (; *line && *line != ' '; line++)
		address = address << 4 | (uint64_t)(*line <= '9' ? *line - '0' : *line - 'a' + 10);
	if (!address || strlen(line) < 4 || !strchr("tTwW", line[1]) || text_starts_with(line + 3, "__pfx_"))
		return;
	size_t length = strcspn(line + 3, "\t");

	if (table->count == MAX_SYMBOLS || length >= sizeof(table->names) - table->name_bytes)
		return;
	table->symbols[table->count++] = (struct symbol){ address, (uint32_t)table->name_bytes, 0 };
	memcpy(table->names + table->name_bytes, line + 3, length);
	table->name_bytes += length + 1;
}

static void read_symbols(void *argument)
{
	struct table *table = argument;
	int fd = sys_open("/proc/kallsyms", O_RDONLY);

	if (fd < 0)
		return;
	line_reader_run(fd, table->lines, sizeof(table->lines), add_line, table);
	SYS(close, fd);
}

/* This is a Shell sort, because qsort() may call malloc(). Only the modules' symbols are out of order. */
static void sort(struct symbol *symbols, size_t count)
{
	for (size_t gap = count; gap > 1;) {
		gap = gap / 3 + 1 < gap ? gap / 3 + 1 : 1;
		for (size_t i = gap; i < count; i++) {
			struct symbol moving = symbols[i];
			size_t at = i;

			for (; at >= gap && symbols[at - gap].address > moving.address; at -= gap)
				symbols[at] = symbols[at - gap];
			symbols[at] = moving;
		}
	}
}

bool kernel_names_load(void)
{
	static _Atomic bool was_tried, is_over;

	if (atomic_exchange(&was_tried, true))
		return !is_over || load_acquire(&loaded);

	struct table *table = pages_map_sparse(sizeof(*table));

	if (table) {
		private_fds_run_small(read_symbols, table);
		sort(table->symbols, table->count);
		if (table->count)
			store_release(&loaded, table);
		else
			pages_unmap(table, sizeof(*table));
	}
	is_over = true;
	return load_acquire(&loaded);
}

uint32_t kernel_names_site(uint64_t address)
{
	struct table *table = load_acquire(&loaded);
	size_t low = 0;

	if (!table)
		return 0;
	for (size_t high = table->count; high - low > 1;) {
		size_t middle = (low + high) / 2;

		*(table->symbols[middle].address <= address ? &low : &high) = middle;
	}
	struct symbol *symbol = &table->symbols[low];

	if (address - symbol->address >= MAX_FUNCTION_BYTES)
		return 0;
	if (!symbol->site) {
		char name[256];
		struct text text = TEXT_IN(name);

		text_format(&text, "[k] %s", table->names + symbol->name);
		symbol->site = named_site(&(struct named_frame){ .kind = NAMED_KERNEL, .name = name });
	}
	return symbol->site;
}
