#include "lib/common/region_table.h"

#include "lib/base/base.h"

#include <string.h>

#define GROUP_SEPARATORS " \t\r\n,"

/* What is known about a node. */
struct branch {
	uint32_t first_child, next_sibling;
	uint32_t entry; /* in the tree of entries */
	bool is_inside, is_root;
	struct region_span total;
};

/* A row in the making. Entry 0 is none, and the root of the tree. */
struct entry {
	struct region_row row;
	uint32_t parent, first_child, next_sibling;
	uint32_t open;      /* how often it is around the node being visited */
	uint32_t last_node; /* the one that was charged last */
};

struct maker {
	const struct region_node *nodes;
	uint32_t count;
	struct region_table table;
	struct branch *branches;
	struct entry *entries;
	uint32_t *order, *slots;
	uint32_t entry_count;
	size_t slot_count;
};

/* Returns the length of the next group's name, or 0 at the end. */
static size_t next_group(const char **at)
{
	if (!*at)
		return 0;
	*at += strspn(*at, GROUP_SEPARATORS);
	return strcspn(*at, GROUP_SEPARATORS);
}

static size_t most_entries(const struct region_node *nodes, uint32_t count)
{
	size_t entries = (size_t)count + 1, length;

	for (uint32_t node = 1; node < count; node++)
		for (const char *at = nodes[node].groups; (length = next_group(&at)); at += length)
			entries++;
	return entries;
}

size_t region_table_bytes(const struct region_node *nodes, uint32_t count)
{
	return count * sizeof(struct branch) +
	       most_entries(nodes, count) *
		       (sizeof(struct entry) + sizeof(struct region_row) + 3 * sizeof(uint32_t));
}

static void span_add(struct region_span *sum, struct region_span part)
{
	sum->ns += part.ns;
	sum->overhead_ns += part.overhead_ns;
}

static void add_own(struct region_row *row, const struct region_node *node)
{
	row->hits += node->hits;
	span_add(&row->self, (struct region_span){ node->self_ns, node->overhead_ns });
}

/* A C++ function also goes by the end of its name. */
static bool is_called(const char *name, const char *wanted)
{
	size_t length = strlen(name), wanted_length = strlen(wanted);

	return !strcmp(name, wanted) ||
	       (length > wanted_length + 2 && !strcmp(name + length - wanted_length, wanted) &&
		!strncmp(name + length - wanted_length - 2, "::", 2));
}

static void link_nodes(struct maker *maker)
{
	const struct region_node *nodes = maker->nodes;
	struct branch *branches = maker->branches;
	const char *root = maker->table.query.root;

	for (uint32_t node = maker->count - 1; node; node--) {
		struct branch *branch = &branches[node], *parent = &branches[nodes[node].parent];

		span_add(&branch->total,
			 (struct region_span){ nodes[node].self_ns, nodes[node].overhead_ns });
		span_add(&parent->total, branch->total);
		branch->is_inside |= nodes[node].hits || branch->total.ns || branch->total.overhead_ns;
		parent->is_inside |= branch->is_inside;
		branch->next_sibling = parent->first_child;
		parent->first_child = node;
	}

	/* So far, that has only told which branches are not empty. */
	branches[0].is_inside = false;
	for (uint32_t node = 1; node < maker->count; node++) {
		struct branch *branch = &branches[node];
		bool is_within = branches[nodes[node].parent].is_inside;

		branch->is_root =
			branch->is_inside && (root ? is_called(nodes[node].name, root) : !is_within);
		branch->is_inside &= is_within || branch->is_root;
		if (!branch->is_root)
			continue;
		maker->table.has_regions = true;
		add_own(&maker->table.whole, &nodes[node]);
		if (!is_within)
			span_add(&maker->table.whole.total, branch->total);
	}
}

static bool has_name(const struct region_row *row, const char *name, size_t length)
{
	return row->length == length && !memcmp(row->name, name, length);
}

static uint32_t entry_for(struct maker *maker, uint32_t parent, const char *name, size_t length)
{
	size_t slot = hash_mix(hash_bytes(name, length) + parent) % maker->slot_count;

	for (uint32_t id; (id = maker->slots[slot]); slot = (slot + 1) % maker->slot_count)
		if (maker->entries[id].parent == parent && has_name(&maker->entries[id].row, name, length))
			return id;
	maker->entries[++maker->entry_count] = (struct entry){
		.row = { .name = name,
			 .length = (uint32_t)length,
			 .depth = parent ? maker->entries[parent].row.depth + 1 : 0 },
		.parent = parent,
	};
	return maker->slots[slot] = maker->entry_count;
}

static void gather_tree(struct maker *maker)
{
	for (uint32_t node = 1; node < maker->count; node++) {
		struct branch *branch = &maker->branches[node];
		const char *name = maker->nodes[node].name;
		uint32_t parent = maker->branches[maker->nodes[node].parent].entry;

		if (!branch->is_inside)
			continue;

		bool joins = parent && !maker->table.query.split_recursion &&
			     has_name(&maker->entries[parent].row, name, strlen(name));

		branch->entry = joins ? parent : entry_for(maker, parent, name, strlen(name));
		add_own(&maker->entries[branch->entry].row, &maker->nodes[node]);
		if (!joins)
			span_add(&maker->entries[branch->entry].row.total, branch->total);
	}
}

/* A total counts a stretch of time once, however often its region or group is open. */
static void visit_entry(struct maker *maker, uint32_t node, const char *name, size_t length, bool is_leaving)
{
	struct entry *entry = &maker->entries[entry_for(maker, 0, name, length)];

	if (is_leaving) {
		entry->open--;
		return;
	}
	if (!entry->open++)
		span_add(&entry->row.total, maker->branches[node].total);
	if (entry->last_node != node)
		add_own(&entry->row, &maker->nodes[node]);
	entry->last_node = node;
}

static void visit(struct maker *maker, uint32_t node, bool is_leaving)
{
	const char *name = maker->nodes[node].name, *at = maker->nodes[node].groups;

	if (!maker->branches[node].is_inside)
		return;
	if (maker->table.query.layout != REGIONS_GROUPS)
		visit_entry(maker, node, name, strlen(name), is_leaving);
	else
		for (size_t length; (length = next_group(&at)); at += length)
			visit_entry(maker, node, at, length, is_leaving);
}

static void gather_list(struct maker *maker)
{
	const struct branch *branches = maker->branches;

	for (uint32_t node = branches[0].first_child; node;) {
		visit(maker, node, false);
		if (branches[node].first_child) {
			node = branches[node].first_child;
			continue;
		}
		for (visit(maker, node, true); node && !branches[node].next_sibling; visit(maker, node, true))
			node = maker->nodes[node].parent;
		node = branches[node].next_sibling;
	}
}

static uint64_t weight(const struct region_row *row, enum region_layout layout)
{
	return layout == REGIONS_BY_HITS   ? row->hits
	       : layout == REGIONS_BY_SELF ? row->self.ns
					   : row->total.ns;
}

static bool comes_after(const struct maker *maker, uint32_t left, uint32_t right)
{
	const struct region_row *a = &maker->entries[left].row, *b = &maker->entries[right].row;
	enum region_layout layout = maker->table.query.layout;

	if (weight(a, layout) != weight(b, layout))
		return weight(a, layout) < weight(b, layout);

	int order = memcmp(a->name, b->name, a->length < b->length ? a->length : b->length);

	return order ? order > 0 : a->length > b->length;
}

static void sift(struct maker *maker, size_t at, size_t count)
{
	uint32_t *heap = maker->order, id = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && comes_after(maker, heap[child + 1], heap[child]);
		if (!comes_after(maker, heap[child], id))
			break;
		heap[at] = heap[child];
	}
	heap[at] = id;
}

/* A heap gives the last first, which suits lists that grow at the front. qsort() may allocate. */
static void link_in_order(struct maker *maker)
{
	uint32_t count = maker->entry_count;

	for (uint32_t i = 0; i < count; i++)
		maker->order[i] = i + 1;
	for (uint32_t i = count / 2; i--;)
		sift(maker, i, count);
	while (count) {
		uint32_t id = maker->order[0];
		struct entry *parent = &maker->entries[maker->entries[id].parent];

		maker->entries[id].next_sibling = parent->first_child;
		parent->first_child = id;
		maker->order[0] = maker->order[--count];
		sift(maker, 0, count);
	}
}

static bool is_shown(const struct region_table *table, const struct region_row *row)
{
	uint64_t ns = table->query.layout == REGIONS_BY_SELF ? row->self.ns : row->total.ns;

	return (!table->query.limit || table->count < table->query.limit) &&
	       !(100 * (double)ns < table->query.min_percent * (double)table->whole.total.ns);
}

static void choose_rows(struct maker *maker)
{
	const struct entry *entries = maker->entries;
	struct region_table *table = &maker->table;

	for (uint32_t id = entries[0].first_child; id;) {
		bool shown = is_shown(table, &entries[id].row);

		if (shown)
			table->rows[table->count++] = entries[id].row;
		if (shown && entries[id].first_child) {
			id = entries[id].first_child;
			continue;
		}
		while (id && !entries[id].next_sibling)
			id = entries[id].parent;
		id = entries[id].next_sibling;
	}
	table->left_out = maker->entry_count - table->count;
}

struct region_table region_table_make(const struct region_node *nodes, uint32_t count,
				      const struct region_query *query, void *memory)
{
	size_t entries = most_entries(nodes, count);
	struct maker maker = { nodes, count, { .query = *query }, memory, .slot_count = 2 * entries };

	maker.entries = (struct entry *)(maker.branches + count);
	maker.table.rows = (struct region_row *)(maker.entries + entries);
	maker.order = (uint32_t *)(maker.table.rows + entries);
	maker.slots = maker.order + entries;
	link_nodes(&maker);
	if (query->layout == REGIONS_TREE)
		gather_tree(&maker);
	else
		gather_list(&maker);
	link_in_order(&maker);
	choose_rows(&maker);
	return maker.table;
}
