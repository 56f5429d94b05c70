// Imitates a converter that goes through many encodings; glibc loads and unloads a module for each, without
// dlclose. Stacks are taken in code whose addresses are soon reused by another module.
#include "hazard.h"
#include <iconv.h>

int main(void)
{
	const char *encodings[] = { "UTF-16", "UTF-32", "EUC-JP",      "KOI8-R",
				    "UTF-7",  "BIG5",   "ISO-2022-JP", "CP1252" };
	static char text[20000], converted[100000];
	double end = cpu_seconds() + 0.4;

	memset(text, 'a', sizeof(text));
	for (size_t i = 0; cpu_seconds() < end; i++) {
		iconv_t converter = iconv_open(encodings[i % COUNT(encodings)], "UTF-8");
		char *in = text, *out = converted;
		size_t in_left = sizeof(text), out_left = sizeof(converted);

		CHECK(converter != (iconv_t)-1);
		CHECK(iconv(converter, &in, &in_left, &out, &out_left) == 0 && !in_left);
		CHECK(iconv_close(converter) == 0);
	}
	return ok();
}
