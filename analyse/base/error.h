/* error.h - a message on its way up to main, which alone prints it and picks the exit status. */
#ifndef ANALYSE_BASE_ERROR_H
#define ANALYSE_BASE_ERROR_H

enum exit_status { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_THRESHOLD = 3 };

struct error {
	char message[4608]; /* room for the longest path and its cause */
};

/* Stores the message, cut to fit, and returns -1. The arguments may include err->message. */
int error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds to the end of the message, and returns -1. The format must be a literal with at least one argument. */
#define error_append(err, format, ...) error_set(err, "%s" format, (err)->message, __VA_ARGS__)

#endif
