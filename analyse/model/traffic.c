#include "analyse/model/traffic.h"

#include <strings.h>

const struct traffic_counter traffic_counters[TRAFFICS] = {
	{ COUNTER_MPI_TIME, "call", "Time in MPI calls", "time", UNIT_NANOSECONDS },
	{ COUNTER_MPI_BYTES, "call", "Bytes in send buffers", "sent", UNIT_BYTES },
	{ COUNTER_IO_TIME, "call", "Time in calls on files", "time", UNIT_NANOSECONDS },
	{ COUNTER_IO_READ, "request", "Bytes read", "read", UNIT_BYTES },
	{ COUNTER_IO_WRITTEN, "request", "Bytes written", "written", UNIT_BYTES },
	{ COUNTER_IO_OPENS, "open", "Files opened", NULL, UNIT_COUNT },
	{ COUNTER_IO_SYNCS, "sync", "Files synced", NULL, UNIT_COUNT },
};

enum traffic traffic_of_counter(const char *name)
{
	enum traffic traffic = 0;

	while (traffic < TRAFFICS && strcasecmp(name, traffic_counters[traffic].name) != 0)
		traffic++;
	return traffic;
}

bool traffic_shares_mode(const char *counter, const char *other)
{
	const enum traffic a = traffic_of_counter(counter), b = traffic_of_counter(other);

	return a < TRAFFICS && b < TRAFFICS && traffic_time_of(a) == traffic_time_of(b);
}
