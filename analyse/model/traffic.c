#include "analyse/model/traffic.h"

#include <strings.h>

const struct traffic_counter traffic_counters[TRAFFICS] = {
	{ COUNTER_MPI_TIME, "call", "Time in MPI calls" },
	{ COUNTER_MPI_BYTES, "call", "Bytes in send buffers" },
	{ COUNTER_IO_TIME, "call", "Time in calls on files" },
	{ COUNTER_IO_READ, "request", "Bytes read" },
	{ COUNTER_IO_WRITTEN, "request", "Bytes written" },
	{ COUNTER_IO_OPENS, "open", "Files opened" },
	{ COUNTER_IO_SYNCS, "sync", "Files synced" },
};

enum traffic traffic_of_counter(const char *name)
{
	enum traffic traffic = 0;

	while (traffic < TRAFFICS && strcasecmp(name, traffic_counters[traffic].name) != 0)
		traffic++;
	return traffic;
}
