/* Limits on sizes that several folders share. docs/limits.md lists them for users. */
#ifndef THYME_BASE_LIMITS_H
#define THYME_BASE_LIMITS_H

enum {
    LIMIT_FILE_MIB = 256,     /* of a file that is read whole; past it fs_read fails */
    LIMIT_PRINTED_MIB = 1024, /* of all that one command prints */
};

#define MIB(count) ((unsigned long long)(count) << 20)

#endif
