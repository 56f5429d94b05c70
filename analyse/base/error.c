#include "analyse/base/error.h"

#include <stdarg.h>
#include <stdio.h>

int error_set(struct error *err, const char *format, ...)
{
	struct error next;
	va_list args;

	va_start(args, format);
	vsnprintf(next.message, sizeof(next.message), format, args);
	va_end(args);
	*err = next;
	return -1;
}
