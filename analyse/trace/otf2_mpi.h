/* otf2_mpi.h - the part of an OTF2 archive that describes MPI: its messages, and their communicators. It is
 * empty unless libotf2 is present. */
#ifndef ANALYSE_TRACE_OTF2_MPI_H
#define ANALYSE_TRACE_OTF2_MPI_H
#ifdef HAVE_OTF2

#include <otf2/otf2.h>

#include "analyse/trace/messages.h"

/* A definition must fit into a chunk, which has at most 16 MiB. Each member of a group may take so many
 * bytes. */
enum { OTF2_MEMBER_BYTES = 10, OTF2_MOST_RANKS = 400000 };

struct otf2_group {
	uint64_t hash;
	struct trace_group members;
};

struct otf2_comm {
	uint64_t identity;
	uint32_t local, remote; /* groups; the second is NO_INDEX unless it is an inter-communicator */
	bool is_first;          /* of those with its members */
};

/* Starts as zeroes. */
struct otf2_mpi {
	TABLE(struct otf2_group) groups;
	TABLE(struct otf2_comm) comms;
	ARRAY(uint64_t) locations; /* by rank in MPI_COMM_WORLD: that of its first thread plus 1, or 0 */
	const char *fault;         /* why the messages cannot be written */
};

/* `process_location` is that of the first thread of the message's process. */
void otf2_mpi_put_message(struct otf2_mpi *mpi, OTF2_EvtWriter *events, uint64_t ns,
			  const struct trace_message *message, uint64_t process_location);

/* Follows the definitions of the locations. The strings are an empty one, and the name of MPI_COMM_WORLD. */
void otf2_mpi_put_definitions(const struct otf2_mpi *mpi, OTF2_GlobalDefWriter *out, OTF2_StringRef unnamed,
			      OTF2_StringRef world);

void otf2_mpi_free(struct otf2_mpi *mpi);

#endif
#endif
