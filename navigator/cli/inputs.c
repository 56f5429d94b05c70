#include "navigator/cli/inputs.h"

#include <malloc.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/report/db/db.h"
#include "navigator/cli/temp_folder.h"

static int make_database(const char *const *dumps, uint32_t count, const char *database, bool with_source,
			 bool is_native, struct error *err)
{
	progress_enable(false);
	const int rc = db_from_dumps(database, dumps, count, with_source, is_native, err);
	progress_end();
	malloc_trim(0);
	return rc;
}

static int find_database(struct store_file *file, const char *const *inputs, uint32_t count, enum side side,
			 bool is_native, struct temp_folder *temp, struct strings *strings, struct error *err)
{
	for (uint32_t i = 0; i < count; i++) {
		if (!database_is_meant(inputs[i]))
			continue;
		if (count > 1)
			return error_set(err, "%s: is no dump; give one database, or any number of dumps",
					 inputs[i]);
		if (is_native)
			return error_set(
				err,
				"%s: --native needs dumps; a database has those frames if it was made with "
				"ipp-analyse --native",
				inputs[i]);
		*file = (struct store_file){ .path = inputs[i], .name = inputs[i] };
		return 0;
	}
	if (!temp->path && temp_folder_open(temp, strings, err))
		return -1;
	size_t length = strlen(inputs[0]);
	while (length > 1 && inputs[0][length - 1] == '/')
		length--;
	*file = (struct store_file){
		.path = strings_format(strings, "%s/%d.db", temp->path, side),
		.name = strings_format(strings, count > 1 ? "%.*s and %u more" : "%.*s", (int)length,
				       inputs[0], count - 1),
		.is_temporary = true,
	};
	return make_database(inputs, count, file->path, side == SIDE_RUN, is_native, err);
}

struct store *inputs_open(const struct options *options, struct store_file files[SIDES],
			  struct strings *strings, struct error *err)
{
	struct temp_folder temp = { 0 };
	struct store *store = NULL;
	files[SIDE_BASELINE] = (struct store_file){ 0 };
	if (find_database(&files[SIDE_RUN], options->inputs.items, options->inputs.count, SIDE_RUN,
			  options->native, &temp, strings, err) == 0 &&
	    (!options->baseline || find_database(&files[SIDE_BASELINE], &options->baseline, 1, SIDE_BASELINE,
						 options->native, &temp, strings, err) == 0))
		store = store_open(files, err);
	/* An open database stays readable without its name. */
	temp_folder_close(&temp);
	return store;
}
