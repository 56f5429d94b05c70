#include "navigator/cli/export.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/libiberty.h"
#include "analyse/base/progress.h"
#include "analyse/base/text.h"
#include "navigator/pages/assets.h"
#include "navigator/pages/pages.h"
#include "navigator/pages/routes.h"
#include "navigator/widgets/format_number.h"

/* Lists the files of an export, so that the next one into that folder removes those and no others. */
#define MANIFEST "ipp-export.txt"

struct exporter {
	struct store *store;
	const struct run *run;
	const char *folder;
	struct export_index export;
	ARRAY(struct target) targets; /* their strings are the store's */
	uint32_t functions;           /* how many the main counter has */
	int64_t bytes;
};

int export_check(const char *folder, struct error *err)
{
	DIR *entries = opendir(folder);
	if (!entries)
		return errno == ENOENT ? 0 : error_set(err, "%s: cannot export there: %m", folder);
	bool is_empty = true, is_export = false;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		is_empty &= entry->d_name[0] == '.';
		is_export |= strcmp(entry->d_name, MANIFEST) == 0;
	}
	closedir(entries);
	return is_empty || is_export ? 0
				     : error_set(err, "%s: is neither empty nor an earlier export", folder);
}

static void add(struct exporter *e, struct target target, bool in_both_directions)
{
	*array_push(&e->targets) = target;
	if (in_both_directions)
		*array_push(&e->targets) = target_with(target, PARAMETER_DIRECTION, "up");
}

/* Adds the pages about the whole profile. Those that have measures come last, one measure after the other.
 * `scope` is a page that is never written, and only says which counter they are of. */
static void add_overviews(struct exporter *e, const struct page *scope)
{
	const struct page_type *type;
	for (size_t i = 0; (type = page_types[i]); i++)
		if (!(type->traits & PAGE_NEEDS_FUNCTION) && !type->measures && page_offers(scope, type))
			add(e, page_target(scope, type->name, NULL),
			    e->run->has_tree && (type->traits & PAGE_TAKES_DIRECTION));
	for (enum measure measure = 0; e->run->has_tree && measure < LENGTH(measure_names); measure++)
		for (size_t i = 0; (type = page_types[i]); i++)
			if (measure < type->measures && page_offers(scope, type))
				add(e,
				    target_with(page_target(scope, type->name, NULL), PARAMETER_MEASURE,
						measure ? measure_names[measure] : NULL),
				    false);
}

/* Returns, for free(), whether each function of the tree has a source line. */
static bool *functions_with_lines(const struct stacks *stacks)
{
	bool *has_lines = allocate(stacks->functions.count, sizeof *has_lines);
	for (uint32_t i = 0; i < stacks->lines.count; i++)
		has_lines[stacks->lines.items[i].function] = true;
	return has_lines;
}

/* Adds the pages about each of the top functions. Those that use the call tree are added for the main counter
 * only, since they would triple the size of the rest. `tree` is NULL if the database has none. */
static void add_functions(struct exporter *e, const struct page *scope, const struct slice *list,
			  const struct slice *tree)
{
	const bool is_main = scope->scope.counter == e->run->reported;
	bool *has_lines = tree ? functions_with_lines(tree->stacks) : NULL;
	const struct page_type *type;
	for (uint32_t i = 0; i < list->graph.shown.count && i < e->export.limit; i++) {
		const struct graph_row *row = slice_row(list, i, false);
		const struct function_key *key = slice_key(list, row);
		const struct graph_row *in_tree =
			tree ? slice_find_id(tree, row->function->name, key->id) : NULL;
		for (size_t k = 0; (type = page_types[k]); k++) {
			const bool uses_tree = type->traits & (PAGE_NEEDS_TREE | PAGE_WANTS_TREE);
			if (!(type->traits & PAGE_EXPORTS_FUNCTIONS) || !page_offers(scope, type) ||
			    (uses_tree && (!is_main || (tree && !in_tree))) ||
			    ((type->traits & PAGE_SHOWS_LINES) && !(in_tree && has_lines[key->id])))
				continue;
			add(e,
			    target_to(&scope->target, type->name,
				      uses_tree && in_tree ? slice_key(tree, in_tree) : key),
			    type->traits & PAGE_TAKES_DIRECTION);
		}
	}
	if (is_main)
		e->functions = list->graph.shown.count;
	free(has_lines);
}

static int add_counter(struct exporter *e, uint32_t counter, struct error *err)
{
	struct page scope = { .store = e->store, .run = e->run, .scope.counter = counter };
	scope.target = page_with_counter(&scope, scope.target, counter);
	const struct slice *list = page_slice(&scope, counter, false, err);
	const struct slice *tree = list && e->run->has_tree ? page_slice(&scope, counter, true, err) : NULL;
	const bool is_read = list && (tree || !e->run->has_tree);
	if (is_read) {
		add_overviews(e, &scope);
		add_functions(e, &scope, list, tree);
	}
	page_drop_slices(&scope);
	return is_read ? 0 : -1;
}

static int compare_hashes(const void *left, const void *right, void *unused __attribute__((unused)))
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int make_export_index(struct exporter *e, struct error *err)
{
	for (uint32_t counter = 0; counter < e->run->counters.count; counter++)
		if ((e->run->has_tree || counter == e->run->reported) && add_counter(e, counter, err))
			return -1;
	e->export.count = e->targets.count;
	e->export.hashes = allocate(e->targets.count, sizeof(uint64_t));
	for (uint32_t i = 0; i < e->targets.count; i++)
		e->export.hashes[i] = target_hash(&e->targets.items[i]);
	sort(e->export.hashes, e->export.count, sizeof(uint64_t), compare_hashes, NULL);
	return 0;
}

static int write_file(struct exporter *e, const char *name, const struct html *body, struct error *err)
{
	char *path = xasprintf("%s/%s", e->folder, name);
	FILE *file = fopen(path, "we");
	const bool written = file && fwrite(body->bytes, 1, body->size, file) == body->size;
	const int rc =
		!file || fclose(file) != 0 || !written ? error_set(err, "%s: cannot write: %m", path) : 0;
	e->bytes += (int64_t)body->size;
	free(path);
	return rc;
}

static void remove_earlier_pages(const char *folder)
{
	char *path = xasprintf("%s/" MANIFEST, folder), name[sizeof(struct file_name) + 1];
	FILE *manifest = fopen(path, "re");
	free(path);
	while (manifest && fgets(name, sizeof name, manifest)) {
		name[strcspn(name, "\r\n")] = '\0';
		path = xasprintf("%s/%s", folder, name);
		if (fnmatch("*.html", name, FNM_PATHNAME) == 0)
			unlink(path);
		free(path);
	}
	if (manifest)
		fclose(manifest);
}

static int prepare_folder(struct exporter *e, struct error *err)
{
	char *path = xstrdup(e->folder);
	for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0777); /* if this fails, so does the mkdir() below */
	}
	free(path);
	if (mkdir(e->folder, 0777) != 0 && errno != EEXIST)
		return error_set(err, "%s: cannot make the folder: %m", e->folder);
	remove_earlier_pages(e->folder);

	struct html manifest = { 0 };
	for (uint32_t i = 0; i < e->targets.count; i++)
		html_printf(&manifest, "%s\n", target_file(&e->targets.items[i]).text);
	const int rc = write_file(e, MANIFEST, &manifest, err);
	html_clear(&manifest);
	return rc;
}

static int write_target(struct exporter *e, const struct target *target, const char *name, struct error *err)
{
	struct response response;
	routes_respond(e->store, &e->export, target, &response);
	int rc = write_file(e, name, &response.body, err);
	if (rc == 0 && response.status != HTTP_OK)
		rc = error_set(err, "%s/%s: this page failed, and says why", e->folder, name);
	html_clear(&response.body);
	return rc;
}

static int write_all(struct exporter *e, struct error *err)
{
	if (make_export_index(e, err) || prepare_folder(e, err))
		return -1;
	for (size_t i = 0; asset_name(i); i++)
		if (write_target(e, &(struct target){ .page = asset_name(i) }, asset_name(i), err))
			return -1;
	progress_step("writing", e->folder);
	for (uint32_t i = 0; i < e->targets.count; i++) {
		progress_update(i, e->targets.count);
		if (write_target(e, &e->targets.items[i], target_file(&e->targets.items[i]).text, err))
			return -1;
	}
	return 0;
}

int export_write(struct store *store, const char *folder, uint32_t limit, FILE *out, struct error *err)
{
	struct exporter e = {
		.store = store, .run = store_run(store, SIDE_RUN), .folder = folder, .export.limit = limit
	};
	const char *counter = e.run->counters.items[e.run->reported].counter.name;
	progress_enable(false);
	const int rc = write_all(&e, err);
	progress_end();
	if (rc == 0) {
		fprintf(out, "Wrote %s pages, %s; open %s/index.html\n", format_count(e.targets.count).text,
			format_bytes(e.bytes).text, folder);
		if (e.functions > limit)
			fprintf(out, "Left out: %s of %s functions; --limit takes more.\n",
				format_count(e.functions - limit).text, format_count(e.functions).text);
		fputs("Left out: sorting, call graphs, the profiles of single threads and ranks, and each "
		      "function's own tree and flame graph.\n",
		      out);
		if (e.run->has_tree && e.run->counters.count > 1) {
			fputs("Left out: each function's hot paths and source, for all counters but ", out);
			text_put(counter, out);
			fputs(".\n", out);
		}
		if (e.run->has_source)
			fputs("The pages hold source code.\n", out);
	}
	free(e.export.hashes);
	array_free(&e.targets);
	return rc;
}
