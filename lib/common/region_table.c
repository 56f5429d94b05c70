/* region_table.c - makes the rows of a table of regions. Nodes of one name are merged into entries, which are
 * then sorted, and those that the query shows become the rows. */
#include "lib/common/region_table.h"

#include "lib/base/base.h"

#include <string.h>

#define GROUP_SEPARATORS " \t\r\n,"

/* What the builder works out about each node. */
struct node_state {
	uint32_t first_child, next_sibling;
	uint32_t entry; /* in the tree of entries */
	bool is_inside, is_root;
	struct region_span total;
};

/* A row that is being summed. Entry 0 stands for none, and is also the root of the tree of entries. */
struct entry {
	struct region_row row;
	uint32_t parent, first_child, next_sibling;
	uint32_t open;      /* how many times it encloses the node being visited */
	uint32_t last_node; /* the node whose own time was added last */
};

struct table_builder {
	const struct region_node *nodes;
	uint32_t count;
	struct region_table table;
	struct node_state *states;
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
	return count * sizeof(struct node_state) +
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

/* Whether a region's name is the wanted one, or ends in :: and the wanted one, as a C++ function's may. */
static bool name_matches(const char *name, const char *wanted)
{
	size_t length = strlen(name), wanted_length = strlen(wanted);

	return !strcmp(name, wanted) ||
	       (length > wanted_length + 2 && !strcmp(name + length - wanted_length, wanted) &&
		!strncmp(name + length - wanted_length - 2, "::", 2));
}

static void link_nodes(struct table_builder *builder)
{
	const struct region_node *nodes = builder->nodes;
	struct node_state *states = builder->states;
	const char *root = builder->table.query.root;

	for (uint32_t node = builder->count - 1; node; node--) {
		struct node_state *state = &states[node], *parent = &states[nodes[node].parent];

		span_add(&state->total, (struct region_span){ nodes[node].self_ns, nodes[node].overhead_ns });
		span_add(&parent->total, state->total);
		state->is_inside |= nodes[node].hits || state->total.ns || state->total.overhead_ns;
		parent->is_inside |= state->is_inside;
		state->next_sibling = parent->first_child;
		parent->first_child = node;
	}

	/* Up to here, is_inside has meant that the subtree is not empty. The loop below narrows it to the
	 * nodes inside the query's root. */
	states[0].is_inside = false;
	for (uint32_t node = 1; node < builder->count; node++) {
		struct node_state *state = &states[node];
		bool is_within = states[nodes[node].parent].is_inside;

		state->is_root =
			state->is_inside && (root ? name_matches(nodes[node].name, root) : !is_within);
		state->is_inside &= is_within || state->is_root;
		if (!state->is_root)
			continue;
		builder->table.has_regions = true;
		add_own(&builder->table.whole, &nodes[node]);
		if (!is_within)
			span_add(&builder->table.whole.total, state->total);
	}
}

static bool has_name(const struct region_row *row, const char *name, size_t length)
{
	return row->length == length && !memcmp(row->name, name, length);
}

static uint32_t entry_for(struct table_builder *builder, uint32_t parent, const char *name, size_t length)
{
	size_t slot = hash_mix(hash_bytes(name, length) + parent) % builder->slot_count;

	for (uint32_t id; (id = builder->slots[slot]); slot = (slot + 1) % builder->slot_count)
		if (builder->entries[id].parent == parent &&
		    has_name(&builder->entries[id].row, name, length))
			return id;
	builder->entries[++builder->entry_count] = (struct entry){
		.row = { .name = name,
			 .length = (uint32_t)length,
			 .depth = parent ? builder->entries[parent].row.depth + 1 : 0 },
		.parent = parent,
	};
	return builder->slots[slot] = builder->entry_count;
}

static void gather_tree(struct table_builder *builder)
{
	for (uint32_t node = 1; node < builder->count; node++) {
		struct node_state *state = &builder->states[node];
		const char *name = builder->nodes[node].name;
		uint32_t parent = builder->states[builder->nodes[node].parent].entry;

		if (!state->is_inside)
			continue;

		bool joins = parent && !builder->table.query.split_recursion &&
			     has_name(&builder->entries[parent].row, name, strlen(name));

		state->entry = joins ? parent : entry_for(builder, parent, name, strlen(name));
		add_own(&builder->entries[state->entry].row, &builder->nodes[node]);
		if (!joins)
			span_add(&builder->entries[state->entry].row.total, state->total);
	}
}

/* Enters or leaves one region or group of a node. Its total counts each stretch of time once, however many
 * times it is open. */
static void visit_entry(struct table_builder *builder, uint32_t node, const char *name, size_t length,
			bool is_leaving)
{
	struct entry *entry = &builder->entries[entry_for(builder, 0, name, length)];

	if (is_leaving) {
		entry->open--;
		return;
	}
	if (!entry->open++)
		span_add(&entry->row.total, builder->states[node].total);
	if (entry->last_node != node)
		add_own(&entry->row, &builder->nodes[node]);
	entry->last_node = node;
}

static void visit(struct table_builder *builder, uint32_t node, bool is_leaving)
{
	const char *name = builder->nodes[node].name, *at = builder->nodes[node].groups;

	if (!builder->states[node].is_inside)
		return;
	if (builder->table.query.layout != REGIONS_GROUPS)
		visit_entry(builder, node, name, strlen(name), is_leaving);
	else
		for (size_t length; (length = next_group(&at)); at += length)
			visit_entry(builder, node, at, length, is_leaving);
}

static void gather_list(struct table_builder *builder)
{
	const struct node_state *states = builder->states;

	for (uint32_t node = states[0].first_child; node;) {
		visit(builder, node, false);
		if (states[node].first_child) {
			node = states[node].first_child;
			continue;
		}
		for (visit(builder, node, true); node && !states[node].next_sibling;
		     visit(builder, node, true))
			node = builder->nodes[node].parent;
		node = states[node].next_sibling;
	}
}

static bool comes_after(const struct table_builder *builder, uint32_t left, uint32_t right)
{
	const struct region_row *a = &builder->entries[left].row, *b = &builder->entries[right].row;
	enum region_layout layout = builder->table.query.layout;

	if (region_row_weight(a, layout) != region_row_weight(b, layout))
		return region_row_weight(a, layout) < region_row_weight(b, layout);

	int order = memcmp(a->name, b->name, a->length < b->length ? a->length : b->length);

	return order ? order > 0 : a->length > b->length;
}

static void sift_down(struct table_builder *builder, size_t at, size_t count)
{
	uint32_t *heap = builder->order, id = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && comes_after(builder, heap[child + 1], heap[child]);
		if (!comes_after(builder, heap[child], id))
			break;
		heap[at] = heap[child];
	}
	heap[at] = id;
}

/* Links each entry into its parent's list of children, in sorted order. This is a heapsort, since qsort() may
 * allocate. The heap yields the last entry first, so each is put at the front of its list. */
static void link_in_order(struct table_builder *builder)
{
	uint32_t count = builder->entry_count;

	for (uint32_t i = 0; i < count; i++)
		builder->order[i] = i + 1;
	for (uint32_t i = count / 2; i--;)
		sift_down(builder, i, count);
	while (count) {
		uint32_t id = builder->order[0];
		struct entry *parent = &builder->entries[builder->entries[id].parent];

		builder->entries[id].next_sibling = parent->first_child;
		parent->first_child = id;
		builder->order[0] = builder->order[--count];
		sift_down(builder, 0, count);
	}
}

static bool is_shown(const struct region_table *table, const struct region_row *row)
{
	uint64_t ns = table->query.layout == REGIONS_BY_SELF ? row->self.ns : row->total.ns;

	return (!table->query.limit || table->count < table->query.limit) &&
	       !(100 * (double)ns < table->query.min_percent * (double)table->whole.total.ns);
}

static void choose_rows(struct table_builder *builder)
{
	const struct entry *entries = builder->entries;
	struct region_table *table = &builder->table;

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
	table->left_out = builder->entry_count - table->count;
}

struct region_table region_table_make(const struct region_node *nodes, uint32_t count,
				      const struct region_query *query, void *memory)
{
	size_t entries = most_entries(nodes, count);
	struct table_builder builder = {
		nodes, count, { .query = *query }, memory, .slot_count = 2 * entries
	};

	builder.entries = (struct entry *)(builder.states + count);
	builder.table.rows = (struct region_row *)(builder.entries + entries);
	builder.order = (uint32_t *)(builder.table.rows + entries);
	builder.slots = builder.order + entries;
	link_nodes(&builder);
	if (query->layout == REGIONS_TREE)
		gather_tree(&builder);
	else
		gather_list(&builder);
	link_in_order(&builder);
	choose_rows(&builder);
	return builder.table;
}
