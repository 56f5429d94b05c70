/* mpi_marks.h - tells what belongs to MPI in a slice of the call tree, by the analyser's rules. */
#ifndef NAVIGATOR_DATA_MPI_MARKS_H
#define NAVIGATOR_DATA_MPI_MARKS_H

#include "navigator/data/slice.h"

/* Returns, for free(), whether each node of the view is inside an MPI library. */
bool *mpi_marks_nodes(const struct slice *slice);

/* Returns, for free(), whether each label of the run is that of a thread which an MPI library started. */
bool *mpi_marks_helpers(const struct slice *slice, const struct run *run);

/* Returns, for free(), to which part of a rank's costs each node of the view belongs. */
enum cost_part *mpi_marks_parts(const struct slice *slice);

#endif
