/* query.c - reports on regions from inside the host: ipp_region_find(), ipp_region_report() and
 * the tree of --regions-report. */
#include "lib/base/pages.h"
#include "lib/common/region_table.h"
#include "lib/ipp.h"
#include "lib/modes/regions/regions.h"
#include "lib/process/log.h"
#include "lib/process/process.h"
#include "lib/record/dump_lock.h"
#include "lib/unwind/named_sites.h"

_Static_assert((int)IPP_REPORT_GROUPS == (int)REGIONS_GROUPS, "a kind of report is its layout");

struct request {
	struct region_query query;
	struct region_sink sink; /* takes the report's text; its `put` is null if none is wanted */
	struct region_row whole;
	bool has_regions;
};

struct tree_copy {
	struct region_node *nodes;
	uint32_t count, capacity;
};

/* Appends a tree's nodes to `copy`. If copy->nodes is null, it only counts them. */
static void copy_tree(struct tree_copy *copy, const struct tree *tree)
{
	static uint32_t parents[TREE_MAX_DEPTH];
	struct tree_cursor cursor = tree_cursor_start(tree);

	for (const struct node *node; copy->count < copy->capacity && (node = tree_cursor_next(&cursor));) {
		if (!cursor.depth)
			continue;
		parents[cursor.depth] = copy->count++;
		if (!copy->nodes)
			continue;

		const struct named_frame *frame = named_get(node->site);
		uint32_t id = load_acquire(&node->record);
		const struct region_record *record = id ? regions_record(id) : &(struct region_record){ 0 };
		struct region_time time = regions_time(record);

		copy->nodes[copy->count - 1] =
			(struct region_node){ frame->name,  frame->groups, parents[cursor.depth - 1],
					      record->hits, time.self_ns,  time.overhead_ns };
	}
}

static struct tree_copy copy_trees(struct region_node *nodes, uint32_t capacity)
{
	struct tree_copy copy = { nodes, 1, capacity };

	FOR_EACH_THREAD(thread)
		copy_tree(&copy, &threads_recorder(thread, &regions_profiler)->walk.tree);
	return copy;
}

/* Copies the trees of all threads. Hooks must be frozen. Without memory, the copy has no nodes. */
static struct tree_copy take_copy(void)
{
	uint32_t count = copy_trees(NULL, UINT32_MAX).count;
	struct region_node *nodes = pages_map(count * sizeof(*nodes));

	return copy_trees(nodes, nodes ? count : 0);
}

/* Fills in `request` from the copy, and unmaps the copy. */
static void build_report(struct request *request, struct tree_copy copy)
{
	size_t bytes = copy.nodes ? region_table_bytes(copy.nodes, copy.count) : 0;
	void *memory = bytes ? pages_map(bytes) : NULL;

	if (memory) {
		struct region_table table =
			region_table_make(copy.nodes, copy.count, &request->query, memory);

		request->whole = table.whole;
		request->has_regions = table.has_regions;
		if (request->sink.put)
			region_table_print(&table, &request->sink);
	} else {
		log_warning("there was no memory for a report on regions");
	}
	pages_unmap(memory, bytes);
	pages_unmap(copy.nodes, copy.capacity * sizeof(*copy.nodes));
}

static void run_locked(void *request)
{
	recorder_freeze();
	regions_profiler.settle(false);

	struct tree_copy copy = take_copy();

	recorder_thaw();
	build_report(request, copy);
}

static void run_request(struct request *request)
{
	if (regions_profiler.is_on && !process_in_vfork_child())
		dump_lock_run(run_locked, request);
}

int regions_find(const char *name, struct ipp_region *region)
{
	struct request request = { .query = { .root = name ? name : "" } };

	run_request(&request);
	*region = (struct ipp_region){ request.whole.hits, (double)request.whole.self.ns / 1e9,
				       (double)request.whole.total.ns / 1e9 };
	return request.has_regions;
}

struct report_text {
	struct text text;
	size_t length; /* of the whole text, including what did not fit */
};

static void put_in_buffer(void *context, const char *bytes, size_t length)
{
	struct report_text *out = context;

	text_add_bytes(&out->text, bytes, length);
	out->length += length;
}

size_t regions_report(int kind, const char *root, double min_percent, char *buffer, size_t size)
{
	char nothing[1];
	struct report_text out = { size ? text_start(buffer, size) : TEXT_IN(nothing), 0 };

	if (kind >= IPP_REPORT_TREE && kind <= IPP_REPORT_GROUPS)
		run_request(&(struct request){ .query = { .layout = (enum region_layout)kind,
							  .root = root && *root ? root : NULL,
							  .min_percent = min_percent },
					       .sink = { put_in_buffer, &out } });
	return out.length;
}

void regions_print_tree(const struct region_sink *sink)
{
	build_report(&(struct request){ .sink = *sink }, take_copy());
}
