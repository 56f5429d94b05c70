/* A program that was linked to libipp-stub.so of release 0.1.0, and declares its functions itself, as the bindings of
 * another language do. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct region {
	uint64_t hits;
	double self, total;
};

const unsigned *ipp_find_interface(void);
int ipp_is_present(void), ipp_dump(const char *), ipp_region_find(const char *, struct region *);
void ipp_start(void), ipp_stop(void), ipp_reset(void), ipp_region_end(void), ipp_region_end_(void);
void ipp_region_begin(const char *, const char *), ipp_region_begin_n(const char *, size_t, const char *, size_t);
void ipp_region_begin_(const char *, size_t), ipp_region_begin_group_(const char *, const char *, size_t, size_t);
size_t ipp_region_report(int, const char *, double, char *, size_t);

static void mark(const char *name)
{
	ipp_region_begin(name, "plain");
	ipp_region_end();
}

int main(void)
{
	struct region region;
	char text[4096];

	mark("forgotten");
	ipp_reset();
	ipp_stop();
	mark("paused");
	ipp_start();
	mark("c");
	ipp_region_begin_n("counted!", 7, "sized!", 5);
	ipp_region_begin_("old  ", 5);
	ipp_region_begin_group_("older!", "f77!", 5, 3);
	ipp_region_end_();
	ipp_region_end_();
	ipp_region_end();
	int found = ipp_region_find("old", &region);
	ipp_region_report(0, "old", 0, text, sizeof(text));
	printf("present %d %d found %d hits %d report %d %d dump %d\n", ipp_is_present(), ipp_find_interface() != NULL, found,
	       (int)region.hits, strstr(text, "older") != NULL, strstr(text, "counted") != NULL, ipp_dump("early.gz"));
	return 0;
}
