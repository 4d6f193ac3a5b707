/* Harnesses that give arbitrary bytes to Thyme's parsers. A harness aborts on a fault, and
 * otherwise returns. It starts no program, opens no connection, and writes only below fuzz_dir().
 * One thread runs them. */
#ifndef THYME_TESTS_FUZZ_H
#define THYME_TESTS_FUZZ_H

#include "base/fs.h"

/* `input` has no NUL after it, so ASan sees a read past its end. The arena lasts for one call. */
#define FUZZER(name) void fuzz_##name(Arena *arena, Str input);
#include "fuzzers.def"
#undef FUZZER

typedef void (*Fuzzer)(Arena *arena, Str input);

Fuzzer fuzz_find(Str name); /* NULL if there is none */
void fuzz_run(Fuzzer fuzzer, Str input);

/* A scratch folder, which is also the working directory, and is removed at exit. It lies so deep
 * in another that a path which passes fuzz_stays_near cannot leave that one. */
Str fuzz_dir(void);
Str fuzz_write(Arena *arena, const char *name, Str text); /* returns the absolute path */
bool fuzz_stays_near(Str path);

/* Aborts unless `name` is all that has been made, in the folder or above it. Then removes it. */
void fuzz_remove_only(Arena *arena, const char *name);

/* Aborts unless a failure has a name and can be printed. Returns `ok`. */
bool fuzz_check(Arena *arena, bool ok, const Diag *err);

void fuzz_touch(Str text); /* reads each byte */

/* Takes a little-endian number of `size` bytes off `input`. Past the end, bytes count as 0. */
uint32_t fuzz_take(Str *input, size_t size);

/* A copy of `sound` with the edits of `input`: two bytes of offset and one of value for each. Two
 * bytes that are left over give a length to cut it to. So inputs outlast a change of the format. No
 * edit writes a `/`, which keeps the paths in the file relative. */
Buf fuzz_edit(Arena *arena, Str sound, Str input);

#endif
