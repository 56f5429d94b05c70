#include "navigator/cli/inputs.h"

#include <malloc.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/load/inputs.h"
#include "analyse/model/checkpoint_age.h"
#include "analyse/report/db/db.h"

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

/* Returns whether the run's dumps can be followed, and then notes how they are before they are read. */
static bool prepare_follower(struct follower *follower, const struct options *options,
			     struct strings *strings)
{
	const char *const *words = options->inputs.items;
	if (options->export_folder || !inputs_can_be_read_again(words, options->inputs.count) ||
	    database_is_meant(words[0]))
		return false;
	follower->stamp = (struct input_stamp){ words, options->inputs.count, .strings = strings };
	follower->is_native = options->native;
	input_stamp_update(&follower->stamp);
	return true;
}

/* A process's snapshot may be newer than its checkpoint, and is then read in its place. A rank may not have
 * written its first checkpoint by the time that the others end. */
static bool may_go_on(const struct run *run)
{
	for (uint32_t i = 0; i < run->processes.count; i++) {
		const struct process *process = &run->processes.items[i];
		if (process_is_checkpoint(process) || string_compare(process->end, "snapshot") == 0 ||
		    process->mpi_size > run->processes.count)
			return true;
	}
	return false;
}

struct store *inputs_open(struct inputs *inputs, const struct options *options, struct strings *strings,
			  struct error *err)
{
	*inputs = (struct inputs){ 0 };
	struct store_file *files = inputs->files;
	struct store *store = NULL;
	const bool can_follow = prepare_follower(&inputs->follower, options, strings);
	if (find_database(&files[SIDE_RUN], options->inputs.items, options->inputs.count, SIDE_RUN,
			  options->native, &inputs->temp, strings, err) == 0 &&
	    (!options->baseline || find_database(&files[SIDE_BASELINE], &options->baseline, 1, SIDE_BASELINE,
						 options->native, &inputs->temp, strings, err) == 0))
		store = store_open(files, err);
	if (store && can_follow && inputs->follower.stamp.has_checkpoint &&
	    may_go_on(store_run(store, SIDE_RUN))) {
		struct error trouble;
		inputs->follower.folder = inputs->temp.path;
		inputs->follower.database = files[SIDE_RUN].path;
		store_set_followed(store, follower_start(&inputs->follower, &trouble)
						  ? strings_intern(strings, trouble.message)
						  : "");
	}
	if (!inputs->follower.pid)
		inputs_close(inputs);
	return store;
}

int inputs_read_news(struct inputs *inputs, struct error *err)
{
	const int rc = follower_read(&inputs->follower, err);
	if (!inputs->follower.pid)
		inputs_close(inputs);
	return rc;
}

struct store *inputs_renew(struct inputs *inputs, struct error *err)
{
	struct store *store = store_open(inputs->files, err);
	if (store && may_go_on(store_run(store, SIDE_RUN)))
		store_set_followed(store, "");
	else if (store)
		inputs_close(inputs);
	return store;
}

void inputs_close(struct inputs *inputs)
{
	follower_stop(&inputs->follower);
	temp_folder_close(&inputs->temp);
	table_free(&inputs->follower.stamp.folders);
	inputs->temp = (struct temp_folder){ 0 };
	inputs->follower = (struct follower){ 0 };
}
