#include "lib/launcher/events.h"

void events_list(void)
{
}

int events_check(const struct options *options, struct text *error)
{
	if (options->events.count)
		text_add(error, "no events are known");
	return options->events.count ? 1 : 0;
}
