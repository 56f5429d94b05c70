#include "analyse/transform/clients.h"

#include <string.h>

#include "analyse/transform/leaks.h"
#include "analyse/transform/mpi.h"

/* Templates of the C++ library are compiled into the program, so only their names give them away. In a
 * mangled name, St is std::, and the other letters after S stand for its allocator, strings and streams. */
static bool is_standard_cxx(const char *symbol)
{
	static const char *const mangled[] = { "St", "Sa", "Sb", "Ss", "Si", "So", "Sd", "9__gnu_cxx", NULL };
	static const char *const plain[] = { "std::", "__gnu_cxx::", NULL };
	return string_starts(symbol, "_Z") ? string_starts_any(symbol + strspn(symbol, "_ZNKVRO"), mangled)
					   : string_starts_any(symbol, plain);
}

bool clients_include(const struct function *function)
{
	static const char *const support[] = { "[vdso]",      "libomp.",     "libiomp5", "libtcmalloc",
					       "libjemalloc", "libmimalloc", NULL };

	return !leaks_is_runtime_file(function->file) &&
	       !string_starts_any(path_base(function->file), support) && !is_standard_cxx(function->symbol) &&
	       function->name[0] != '[' && strcmp(function->symbol, "_start") != 0;
}

uint32_t *clients_find(const struct view *view, bool skips_mpi)
{
	const struct node *nodes = view->tree.nodes.items;
	bool *can_be = allocate(view->functions.count, sizeof(*can_be));
	bool *closes = allocate(view->functions.count, sizeof(*closes));
	struct nearest_clients *nearest = allocate(view->tree.nodes.count, sizeof(*nearest));
	uint32_t *clients = allocate(view->tree.nodes.count, sizeof(*clients));

	for (uint32_t i = 1; i < view->functions.count; i++) {
		const struct function *function = &view->functions.items[i];

		can_be[i] = clients_include(function);
		closes[i] = skips_mpi && mpi_has_function(function->symbol, function->file);
	}
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const uint32_t function = nodes[node].key;

		nearest[node] = nearest[nodes[node].parent];
		nearest[node].is_closed |= closes[function];
		clients[node] = clients_step(&nearest[node], function, can_be[function]);
	}
	free(nearest);
	free(closes);
	free(can_be);
	return clients;
}
