/* dump_names.h - chooses where each dump goes: STEM[.rRANK][.pPID][.sNNNN or .part].gz. No process replaces
 * the dump of another process of the same run. Unless noted, the caller holds the dump lock. */
#ifndef LIB_DUMP_DUMP_NAMES_H
#define LIB_DUMP_DUMP_NAMES_H

#include "lib/dump/dump.h"
#include "lib/options/output_target.h"

struct destination {
	char path[PATH_MAX]; /* absolute, or "|command" */
	enum output_target_kind kind;
	bool compress;
	bool is_checkpoint; /* it is replaced whole or not at all, and is not worth a second try */
	bool is_main;       /* it has the main name, the one that -o gave */
	unsigned snapshot;  /* its number, or 0 */
};

/* Fills `destination`, and makes the folders that it needs. Returns 0, or minus an error number. */
int dump_names_choose(const struct dump_request *request, struct destination *destination);

/* The first notes that the checkpoint has been written. The second removes it, or else one that an earlier
 * run has left under the main name. */
void dump_names_keep_checkpoint(const struct destination *destination);
void dump_names_remove_checkpoint(void);

/* Whether the main name, or that of its checkpoint, is in use. */
bool dump_names_has_earlier_run(void);

/* Adds the absolute path with which the names of all the run's files begin. */
void dump_names_add_stem(struct text *text);

/* Adds a wildcard that matches the dumps of all ranks, for a shell in the run's folder. */
void dump_names_add_job_wildcard(struct text *text);

/* If -o has a field that differs between processes, adds a wildcard that matches all their dumps and returns
 * true. */
bool dump_names_add_field_wildcard(struct text *text);

/* Adds words for a shell that match the main dump and those of the other processes, and returns true. It does
 * neither if they have default names, which other runs share. */
bool dump_names_add_run_wildcard(struct text *text);

/* Decides at the start whether this process gets the main name, which is the one without a pid. It needs no
 * lock. */
void dump_names_claim_main(void);

/* Gives up the claim to the main name, once the dump with that name has been written. It needs no lock. */
void dump_names_release_main(void);

/* What can be read from a dump without unpacking it. Both are 0 for any other file. */
struct dump_head {
	uint64_t run_id, cpu_ns;
};

struct dump_head dump_names_read_head(const char *path);

/* Whether the file at `path` is a dump of the present run. */
bool dump_names_is_of_run(const char *path);

/* Whether `destination` has the main name, and another run has written its dump there since this program
 * started. That happens under a launcher whose ranks ipp cannot tell apart, and in job arrays. */
bool dump_names_is_of_rival(const struct destination *destination);

void dump_names_after_fork(void);

#endif
