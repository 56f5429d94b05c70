/* trace.h - turns the logs of ipp --trace into what trace viewers read. */
#ifndef ANALYSE_TRACE_TRACE_H
#define ANALYSE_TRACE_TRACE_H

#include "analyse/driver/request.h"

/* Reads the request's inputs and writes its output. */
int trace_export(const struct request *request, struct notes *notes, struct error *err);

#endif
