// Lambdas with regions. The test finds their lines by the comments.
#include "lib/ipp.h"

struct Kernel {
	template <class F> void operator()(F body) const
	{
		IPP_FUNC();
		[] {
			IPP_FUNC(); // inner
		}();
		body();
	}
};

int main()
{
	auto first = [](int) mutable {
		IPP_FUNC(); // first
	};
	auto generic = [](auto) {
		IPP_FUNC(); // generic
	};

	first(1);
	generic(1);
	generic(first);
	Kernel()([] {
		IPP_FUNC(); // passed
	});
}
