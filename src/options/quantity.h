/* Flags whose text is a number with a unit. An empty one is 0. The errors have the flag's place. */
#ifndef THYME_OPTIONS_QUANTITY_H
#define THYME_OPTIONS_QUANTITY_H

#include "options/options.h"

/* "90" or "90s"; also ms, m, h and d. */
MUST_USE bool options_seconds(const Options *options, FlagId id, int64_t *out, Diag *err);
MUST_USE bool options_duration_ms(const Options *options, FlagId id, uint32_t *out, Diag *err);

/* "1000" or "10G"; also K, M and T, each 1024 times the last. */
MUST_USE bool options_bytes(const Options *options, FlagId id, uint64_t *out, Diag *err);

#endif
