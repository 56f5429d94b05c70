/* Every macro, in the oldest C. */
#include "lib/ipp.h"

static int work(int i)
{
	IPP_FUNC_GROUP("a b")
	IPP_BEGIN(one) IPP_BEGIN_GROUP(two, "c") if (i) IPP_END() IPP_END();
	return i;
}

int main(void)
{
	IPP_FUNC();
	ipp_region_begin("text", "d");
	work(0);
	work(1);
	ipp_region_end();
	return ipp_is_present() ? 0 : 3;
}
