/* loaded_profiles.h - the profiles that a request names, loaded once, and any number of reports on them. */
#ifndef ANALYSE_DRIVER_LOADED_PROFILES_H
#define ANALYSE_DRIVER_LOADED_PROFILES_H

#include "analyse/driver/request.h"

struct loaded_profiles {
	struct profile run, baseline;
};

/* Keeps only what the request's format needs. The subject is for loaded_profiles_free() even after a failure.
 */
int loaded_profiles_read(struct loaded_profiles *loaded, const struct request *request,
			 struct strings *strings, struct error *err);
void loaded_profiles_free(struct loaded_profiles *loaded);

/* Writes the report and adds its notes. The request may differ from the one that was loaded, within what that
 * one's format keeps. Returns 1 if the report is written and the request's gate trips; `err` then says why.
 */
int run_report(const struct loaded_profiles *loaded, const struct request *request, struct notes *notes,
	       struct output *out, struct error *err);

#endif
