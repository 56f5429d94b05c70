/* mpi.h - tells the time that a program spends in MPI from its computing. */
#ifndef ANALYSE_TRANSFORM_MPI_H
#define ANALYSE_TRANSFORM_MPI_H

#include "analyse/model/profile.h"

/* Whether the symbol is spelled like a call of the standard, from C or Fortran. */
bool mpi_names_call(const char *symbol);

/* Whether a function is MPI's own, by its symbol or by the path of its object, which may be NULL. */
bool mpi_has_function(const char *symbol, const char *path);

/* A helper is a thread that an MPI library has started for itself. */
enum __attribute__((packed)) mpi_part { MPI_PART_NONE, MPI_PART_CALL, MPI_PART_HELPER };

/* Returns, for free(), in which part of MPI each node's stack lies. */
enum mpi_part *mpi_classify_nodes(const struct profile *profile);

/* Returns, for free(), whether each node's stack lies in a call of the program's to an MPI library. */
bool *mpi_mark_nodes(const struct profile *profile);

/* Returns, for free(), whether each set of labels has a stack of a helper. */
bool *mpi_mark_helpers(const struct profile *profile);

#endif
