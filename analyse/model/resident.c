#include "analyse/model/resident.h"

#include <math.h>

#define MEBIBYTE 1048576.0

struct number_text resident_text(double bytes)
{
	return text_number(bytes / MEBIBYTE, fabs(bytes) < 99.95 * MEBIBYTE ? 1 : 0, '\'', "MiB");
}

static bool is_at(const struct resident_parts *parts, const char *moment)
{
	return parts->size > 0 && !string_compare(parts->moment, moment);
}

const struct resident_parts *resident_find(const struct resident_parts *parts, uint32_t count,
					   int64_t process, const char *moment)
{
	for (uint32_t i = 0; i < count; i++)
		if (parts[i].process == process && is_at(&parts[i], moment))
			return &parts[i];
	return NULL;
}

static const char *meaning_of_rest(const struct resident_parts *parts)
{
	if (parts->heap == ABSENT)
		return "large heap blocks, stacks, static data, own mappings";
	return parts->free == ABSENT ? "the allocator's free memory, stacks, static data, own mappings"
				     : "stacks, static data, own mappings";
}

uint32_t resident_shares(const struct resident_parts *parts,
			 struct resident_share shares[RESIDENT_MOST_SHARES])
{
	const struct resident_share all[] = {
		{ "live heap", "taken to be resident", parts->heap },
		{ "allocator's free memory", NULL, parts->free },
		{ "allocator's heaps", "in use or free; ipp -mp tells which", parts->allocator },
		{ "files", "mapped or shared", parts->files },
		{ "ipp itself", "an estimate", parts->ipp },
	};
	int64_t rest = parts->size;
	uint32_t count = 0;

	for (size_t i = 0; i < LENGTH(all); i++) {
		if (all[i].bytes < 0)
			continue;
		shares[count] = all[i];
		rest -= shares[count++].bytes = all[i].bytes < rest ? all[i].bytes : rest;
	}
	shares[count] = (struct resident_share){ "the rest", meaning_of_rest(parts), rest };
	return count + 1;
}

bool resident_misses_peak(const struct resident_parts *parts)
{
	return (double)parts->size < 0.9 * (double)parts->peak - MEBIBYTE;
}

bool resident_differs(const struct resident_parts *peak, const struct resident_parts *last)
{
	double least = 0.2 * (double)peak->size + MEBIBYTE;

	return fabs((double)peak->size - (double)last->size) > least ||
	       fabs((double)peak->heap - (double)last->heap) > least;
}

const char *resident_outside_heap(const struct resident_parts *parts, uint32_t count, struct strings *strings)
{
	const double least_bytes =
		64 * MEBIBYTE; /* for each process; libraries and stacks alone stay below it */
	struct {
		const char *cause;
		double bytes;
	} others[] = { { "the allocator's free memory", 0 },
		       { "mapped files and shared memory", 0 },
		       { "other memory, such as stacks, static data and the mappings that ipp --mmap records",
			 0 } },
	  *most = others;
	double size = 0, heap = 0, outside = 0;
	uint32_t processes = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct resident_parts *at = &parts[i];

		if (!is_at(at, "peak") || at->heap == ABSENT)
			continue;
		double free_bytes = fmax(0, (double)at->free), files = fmax(0, (double)at->files);
		processes++;
		size += (double)at->size;
		heap += (double)at->heap;
		others[0].bytes += free_bytes;
		others[1].bytes += files;
		others[2].bytes += (double)at->size - (double)at->heap - free_bytes - files - (double)at->ipp;
	}
	for (size_t i = 0; i < LENGTH(others); i++) {
		outside += others[i].bytes;
		most = others[i].bytes > most->bytes ? &others[i] : most;
	}
	if (outside <= size / 2 || outside < least_bytes * processes)
		return NULL;
	return strings_format(strings,
			      "The live heap was only %s of %s %s; %s was %s. --summary has all parts.",
			      resident_text(heap).text,
			      processes > 1 ? "the processes' highest resident sizes, which add up to"
					    : "the highest resident size,",
			      resident_text(size).text, resident_text(most->bytes).text, most->cause);
}
