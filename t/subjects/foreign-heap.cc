// foreign-heap: keeps 20,000,000 bytes in small_blocks() and 40 MiB in large_blocks(). If it is built with
// -DTCMALLOC, it then writes tcmalloc's sample of the heap to the file "sample", and its growth to "growth".
#include <cstdlib>

#ifdef TCMALLOC
#include <cstdio>
#include <gperftools/malloc_extension.h>

static bool save(const char *path, const std::string &text)
{
	FILE *file = fopen(path, "w");

	return file && fputs(text.c_str(), file) >= 0 && fclose(file) == 0;
}
#endif

static void *volatile kept;

extern "C" __attribute__((noinline)) void small_blocks()
{
	for (int i = 0; i < 20000; i++)
		kept = malloc(1000);
}

extern "C" __attribute__((noinline)) void large_blocks()
{
	for (int i = 0; i < 10; i++)
		kept = new char[4 << 20];
}

int main()
{
	small_blocks();
	large_blocks();
#ifdef TCMALLOC
	std::string sample, growth;

	MallocExtension::instance()->GetHeapSample(&sample);
	MallocExtension::instance()->GetHeapGrowthStacks(&growth);
	return !save("sample", sample) || !save("growth", growth);
#endif
}
