#include "navigator/base/number.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool number_parse(const char *text, int64_t max, int64_t *number)
{
	if (!*text || text[strspn(text, "0123456789")])
		return false;
	errno = 0;
	const long long value = strtoll(text, NULL, 10);
	if (errno || value > max)
		return false;
	*number = value;
	return true;
}
