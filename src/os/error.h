/* The faults that the OS layer reports, the same on every system. */
#ifndef THYME_OS_ERROR_H
#define THYME_OS_ERROR_H

typedef enum {
    OS_OK,
    OS_NOT_FOUND,
    OS_EXISTS,
    OS_NOT_DIR,
    OS_IS_DIR,
    OS_NOT_EMPTY,
    OS_DENIED,
    OS_LINK_LOOP,
    OS_NO_SPACE,
    OS_NO_MEMORY,
    OS_TOO_LONG, /* a name, or a command line */
    OS_TOO_MANY_FILES,
    OS_BAD_PROGRAM,
    OS_CROSS_DEVICE,
    OS_BUSY,
    OS_TIMEOUT,
    OS_INTERRUPTED,
    OS_INVALID,
    OS_IO,
    OS_BAD_NAME,
    OS_NO_LINKS,
} OsError;

/* A lower-case phrase to end a message with. */
const char *os_error_text(OsError error);

#endif
