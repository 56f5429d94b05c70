/* loaded_profiles.h - reads the run and the baseline that a request names, for any number of reports. */
#ifndef ANALYSE_DRIVER_LOADED_PROFILES_H
#define ANALYSE_DRIVER_LOADED_PROFILES_H

#include "analyse/driver/format.h"

struct loaded_profiles {
	struct profile run, baseline;
};

/* Keeps only what the request's format needs. Call loaded_profiles_free() even after a failure. */
int loaded_profiles_read(struct loaded_profiles *loaded, const struct request *request,
			 struct strings *strings, struct error *err);
void loaded_profiles_free(struct loaded_profiles *loaded);

#endif
