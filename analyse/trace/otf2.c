/* otf2.c - an archive in the Open Trace Format 2, for Vampir and the Score-P tools. */
#include "analyse/trace/writer.h"

#ifndef HAVE_OTF2

static void *refuse(const struct request *request, uint64_t origin_ns, struct strings *strings,
		    struct error *err)
{
	(void)request, (void)origin_ns, (void)strings;
	error_set(err, "this ipp-analyse was built without libotf2, which --trace otf2 needs; "
		       "--trace json works without it");
	return NULL;
}

const struct trace_writer otf2_writer = { .open = refuse };

#else

#include <errno.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/base/names.h"
#include "analyse/trace/otf2_mpi.h"

#define ANCHOR_SUFFIX ".otf2"

struct otf2_location {
	OTF2_StringRef name;
	OTF2_LocationGroupRef process;
	uint64_t events;
};

struct otf2_process {
	OTF2_StringRef name;
	uint32_t host;
};

/* OTF2 refers to regions, locations and strings by number, which here is their index in struct otf2. */
struct otf2_region {
	OTF2_StringRef name, groups, file;
	uint32_t line, is_mpi;
};

struct otf2 {
	OTF2_Archive *archive;
	struct strings *strings;
	const char *output, *folder;
	const char *prefix, *stem; /* the archive is STEM.otf2, STEM.def and STEM/, each after the prefix */
	bool made_folder;
	uint64_t origin_ns, length_ns;
	const char *fault; /* the first error that libotf2 reported */

	TABLE(const char *) texts;
	TABLE(OTF2_StringRef) hosts;
	TABLE(struct otf2_region) regions;
	ARRAY(struct otf2_process) processes;
	ARRAY(struct otf2_location) locations;
	struct otf2_mpi mpi;

	/* These are set while a thread is written. */
	OTF2_EvtWriter *events;
	OTF2_RegionRef *region_refs;
	uint64_t offset_ns, process_location;
};

/* Keeps libotf2's first error. Without this callback libotf2 prints its errors itself, and some of them it
 * never returns to the caller. */
static OTF2_ErrorCode keep_fault(void *state, const char *file, uint64_t line, const char *function,
				 OTF2_ErrorCode code, const char *format, va_list arguments)
{
	struct otf2 *otf2 = state;

	(void)file, (void)line, (void)function, (void)format, (void)arguments;
	if (code > OTF2_SUCCESS && !otf2->fault)
		otf2->fault = OTF2_Error_GetDescription(code);
	return code;
}

static int check(const struct otf2 *otf2, struct error *err)
{
	const char *fault = otf2->fault ?: otf2->mpi.fault;

	return fault ? error_set(err, "%s: cannot write: %s", otf2->output, fault) : 0;
}

static OTF2_FlushType always_flush(void *state, OTF2_FileType type, OTF2_LocationRef location, void *caller,
				   bool is_final)
{
	(void)state, (void)type, (void)location, (void)caller, (void)is_final;
	return OTF2_FLUSH;
}

static OTF2_StringRef text_ref(struct otf2 *otf2, const char *text)
{
	const char *interned = name_shorten(text, 0, otf2->strings); /* it only makes the text printable */

	return table_intern(&otf2->texts, &interned, sizeof(interned));
}

static OTF2_RegionRef region_ref(struct otf2 *otf2, const struct trace_region *region)
{
	struct otf2_region node = { .name = text_ref(otf2, region->name), .line = (uint32_t)region->line };

	node.is_mpi = !strcmp(region->groups, "MPI") && !strncmp(region->name, "MPI_", strlen("MPI_"));
	node.groups = text_ref(otf2, region->groups);
	node.file = *region->file ? text_ref(otf2, region->file) : OTF2_UNDEFINED_STRING;
	return table_intern(&otf2->regions, &node, sizeof(node));
}

static const char *const parts[] = { ANCHOR_SUFFIX, ".def", "" };

static const char *part_path(const struct otf2 *otf2, size_t part)
{
	return strings_format(otf2->strings, "%s%s%s", otf2->prefix, otf2->stem, parts[part]);
}

/* Derives the archive's paths from -o, and fails if one exists. An archive is many files, which cannot be
 * replaced atomically, so none is ever replaced. */
static int choose_paths(struct otf2 *otf2, struct error *err)
{
	const char *output = otf2->output, *base = path_base(output);
	struct stat file;

	if (string_ends(base, ANCHOR_SUFFIX) && strlen(base) > strlen(ANCHOR_SUFFIX)) {
		otf2->prefix = strings_format(otf2->strings, "%.*s", (int)(base - output), output);
		otf2->stem = strings_format(otf2->strings, "%.*s",
					    (int)(strlen(base) - strlen(ANCHOR_SUFFIX)), base);
	} else {
		otf2->prefix = strings_format(otf2->strings, "%s%s", output, *base ? "/" : "");
		otf2->stem = "traces";
		otf2->made_folder = mkdir(output, 0777) == 0;
		if (!otf2->made_folder && errno != EEXIST)
			return error_set(err, "%s: cannot make the folder: %s", output, strerror(errno));
	}
	otf2->folder = *otf2->prefix ? otf2->prefix : ".";
	for (size_t i = 0; i < LENGTH(parts); i++) {
		const char *path = part_path(otf2, i);

		if (lstat(path, &file) == 0)
			return error_set(err,
					 "%s: exists, and an archive will not replace it; choose another -o",
					 path);
		if (errno != ENOENT || access(otf2->folder, W_OK) != 0)
			return error_set(err, "%s: cannot write: %s", output, strerror(errno));
	}
	return 0;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
	(void)file, (void)type, (void)place;
	return remove(path);
}

static void release(struct otf2 *otf2)
{
	OTF2_Error_RegisterCallback(NULL, NULL);
	table_free(&otf2->texts);
	table_free(&otf2->hosts);
	table_free(&otf2->regions);
	array_free(&otf2->processes);
	array_free(&otf2->locations);
	otf2_mpi_free(&otf2->mpi);
	free(otf2);
}

static void abandon(struct otf2 *otf2)
{
	if (otf2->archive)
		OTF2_Archive_Close(otf2->archive);
	for (size_t i = 0; i < LENGTH(parts); i++)
		nftw(part_path(otf2, i), remove_entry, 2, FTW_DEPTH | FTW_PHYS);
	if (otf2->made_folder)
		rmdir(otf2->folder);
	release(otf2);
}

static void *open_otf2(const struct request *request, uint64_t origin_ns, struct strings *strings,
		       struct error *err)
{
	static const OTF2_FlushCallbacks flushing = { .otf2_pre_flush = always_flush };

	if (!request->output || !strcmp(request->output, "-")) {
		error_set(err, "--trace otf2 writes several files; name them with -o NAME.otf2 or -o FOLDER");
		return NULL;
	}
	struct otf2 *otf2 = allocate(1, sizeof(*otf2));

	*otf2 = (struct otf2){ .strings = strings, .output = request->output, .origin_ns = origin_ns };
	if (choose_paths(otf2, err) < 0) {
		release(otf2);
		return NULL;
	}
	OTF2_Error_RegisterCallback(keep_fault, otf2);
	otf2->archive = OTF2_Archive_Open(otf2->folder, otf2->stem, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
					  OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
	if (otf2->archive) {
		OTF2_Archive_SetFlushCallbacks(otf2->archive, &flushing, NULL);
		OTF2_Archive_SetSerialCollectiveCallbacks(otf2->archive);
		OTF2_Archive_SetCreator(otf2->archive, "ipp " IPP_VERSION);
		OTF2_Archive_OpenEvtFiles(otf2->archive);
	}
	if (check(otf2, err) == 0)
		return otf2;
	abandon(otf2);
	return NULL;
}

static void put_step(void *context, const struct trace_step *step)
{
	struct otf2 *otf2 = context;
	uint64_t ns = otf2->offset_ns + step->ns;

	if (step->message) {
		otf2_mpi_put_message(&otf2->mpi, otf2->events, ns, step->message, otf2->process_location);
		return;
	}

	OTF2_RegionRef region =
		step->kind == STEP_FULL
			? region_ref(otf2, &(struct trace_region){ TRACE_FULL_TEXT, "", "", 0 })
			: otf2->region_refs[step->region];

	if (step->kind != STEP_EXIT)
		OTF2_EvtWriter_Enter(otf2->events, NULL, ns, region);
	if (step->kind != STEP_ENTER)
		OTF2_EvtWriter_Leave(otf2->events, NULL, ns, region);
}

static void add_thread(struct otf2 *otf2, const struct trace *trace, const struct trace_thread *thread)
{
	struct otf2_location location = { .name = text_ref(otf2, trace_thread_title(thread, otf2->strings)),
					  .process = otf2->processes.count - 1 };

	otf2->events = OTF2_Archive_GetEvtWriter(otf2->archive, otf2->locations.count);
	if (!otf2->events)
		return;
	trace_walk(trace, thread, put_step, otf2);
	OTF2_EvtWriter_GetNumberOfEvents(otf2->events, &location.events);
	OTF2_Archive_CloseEvtWriter(otf2->archive, otf2->events);
	*array_push(&otf2->locations) = location;
}

static int add(void *state, const struct trace *trace, struct error *err)
{
	struct otf2 *otf2 = state;
	OTF2_StringRef host = text_ref(otf2, trace->process.host);
	struct otf2_process process = { .host = table_intern(&otf2->hosts, &host, sizeof(host)) };

	process.name = text_ref(otf2, trace_process_title(&trace->process, otf2->strings));
	*array_push(&otf2->processes) = process;
	otf2->process_location = otf2->locations.count;
	otf2->offset_ns = trace->process.begin_ns - otf2->origin_ns;
	if (otf2->length_ns < otf2->offset_ns + trace->process.duration_ns)
		otf2->length_ns = otf2->offset_ns + trace->process.duration_ns;
	otf2->region_refs = allocate(trace->regions.count, sizeof(*otf2->region_refs));
	for (uint32_t i = 0; i < trace->regions.count; i++)
		otf2->region_refs[i] = region_ref(otf2, &trace->regions.items[i].region);
	for (uint32_t i = 0; i < trace->threads.count && !otf2->fault; i++)
		add_thread(otf2, trace, &trace->threads.items[i]);
	free(otf2->region_refs);
	return check(otf2, err);
}

/* Readers look for a file of local definitions for each location, even if it is empty. */
static void put_local_definitions(struct otf2 *otf2)
{
	OTF2_Archive_OpenDefFiles(otf2->archive);
	for (uint32_t i = 0; i < otf2->locations.count && !otf2->fault; i++)
		OTF2_Archive_CloseDefWriter(otf2->archive, OTF2_Archive_GetDefWriter(otf2->archive, i));
	OTF2_Archive_CloseDefFiles(otf2->archive);
}

static void put_global_definitions(struct otf2 *otf2)
{
	OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(otf2->archive);
	OTF2_StringRef machine = text_ref(otf2, "machine"), node = text_ref(otf2, "node");
	OTF2_StringRef unnamed = text_ref(otf2, ""),
		       world = otf2->mpi.comms.count ? text_ref(otf2, "MPI_COMM_WORLD") : unnamed;
	OTF2_SystemTreeNodeRef root = 0;

	if (!out)
		return;
#if OTF2_VERSION_MAJOR >= 3
#define SINCE_3(argument) , argument
#else
#define SINCE_3(argument)
#endif
	OTF2_GlobalDefWriter_WriteClockProperties(out, NS_PER_SECOND, 0,
						  otf2->length_ns SINCE_3(otf2->origin_ns));
	for (uint32_t i = 0; i < otf2->texts.count; i++)
		OTF2_GlobalDefWriter_WriteString(out, i, otf2->texts.items[i]);
	OTF2_GlobalDefWriter_WriteSystemTreeNode(out, root, machine, machine,
						 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	for (uint32_t i = 0; i < otf2->hosts.count; i++)
		OTF2_GlobalDefWriter_WriteSystemTreeNode(out, i + 1, otf2->hosts.items[i], node, root);
	for (uint32_t i = 0; i < otf2->processes.count; i++)
		OTF2_GlobalDefWriter_WriteLocationGroup(
			out, i, otf2->processes.items[i].name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
			otf2->processes.items[i].host + 1 SINCE_3(OTF2_UNDEFINED_LOCATION_GROUP));
	for (uint32_t i = 0; i < otf2->locations.count; i++) {
		const struct otf2_location *location = &otf2->locations.items[i];

		OTF2_GlobalDefWriter_WriteLocation(out, i, location->name, OTF2_LOCATION_TYPE_CPU_THREAD,
						   location->events, location->process);
	}
	for (uint32_t i = 0; i < otf2->regions.count; i++) {
		const struct otf2_region *region = &otf2->regions.items[i];

		OTF2_GlobalDefWriter_WriteRegion(out, i, region->name, region->name, region->groups,
						 region->is_mpi ? OTF2_REGION_ROLE_FUNCTION
								: OTF2_REGION_ROLE_CODE,
						 region->is_mpi ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
						 OTF2_REGION_FLAG_NONE, region->file, region->line, 0);
	}
	otf2_mpi_put_definitions(&otf2->mpi, out, unnamed, world);
}

static void put_notes(struct otf2 *otf2, const struct notes *notes)
{
	const char *text = "";

	for (uint32_t i = 0; i < notes->sentences.count && strlen(text) < OTF2_CHUNK_SIZE_MIN / 8; i++)
		text = strings_format(otf2->strings, "%s%s%s", text, i ? " " : "", notes->sentences.items[i]);
	OTF2_Archive_SetDescription(otf2->archive, text);
}

static int close_otf2(void *state, const struct notes *notes, struct error *err)
{
	struct otf2 *otf2 = state;

	if (notes) {
		OTF2_Archive_CloseEvtFiles(otf2->archive);
		/* libotf2 clears a whole chunk for each location, so the chunks are no larger than the groups
		 * of ranks need. */
		OTF2_Archive_SetDefChunkSize(otf2->archive,
					     OTF2_CHUNK_SIZE_MIN +
						     (uint64_t)OTF2_MEMBER_BYTES * otf2->mpi.locations.count);
		put_local_definitions(otf2);
		put_global_definitions(otf2);
		put_notes(otf2, notes);
		OTF2_Archive_Close(otf2->archive);
		otf2->archive = NULL;
	}
	int rc = notes ? check(otf2, err) : 0;

	(notes && rc == 0 ? release : abandon)(otf2);
	return rc;
}

const struct trace_writer otf2_writer = { open_otf2, add, close_otf2 };

#endif
