/* scatter.h - the analyser's test of an imbalance, apart from its header, whose names clash with ours. */
#ifndef NAVIGATOR_DATA_SCATTER_H
#define NAVIGATOR_DATA_SCATTER_H

#include <stdbool.h>
#include <stdint.h>

struct scatter {
	double min, mean, max, sample_weight; /* all in one unit */
	uint32_t ranks;
};

/* Whether sampling alone could make the largest of equal ranks stand out so far. */
bool scatter_is_noise(struct scatter scatter);

#endif
