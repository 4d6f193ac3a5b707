/* Small macros that every folder uses. */
#ifndef THYME_BASE_COMMON_H
#define THYME_BASE_COMMON_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define MUST_USE __attribute__((warn_unused_result))
#define UNUSED __attribute__((unused))

#ifdef __clang__
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#endif

#endif
