/* loaded_profiles.h - the profiles that a request names, loaded once, and any number of reports on them. */
#ifndef ANALYSE_DRIVER_LOADED_PROFILES_H
#define ANALYSE_DRIVER_LOADED_PROFILES_H

#include "analyse/driver/request.h"

struct subject {
	struct profile run, baseline;
};

/* Keeps only what the request's format needs. The subject is for subject_free() even after a failure. */
int subject_load(struct subject *subject, const struct request *request, struct strings *strings,
		 struct error *err);
void subject_free(struct subject *subject);

/* Writes the report and adds its notes. The request may differ from the one that was loaded, within what that
 * one's format keeps. Returns 1 if the report is written and the request's gate trips; `err` then says why.
 */
int subject_report(const struct subject *subject, const struct request *request, struct notes *notes,
		   struct output *out, struct error *err);

#endif
