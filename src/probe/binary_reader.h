/* What the readers of the binary formats share. Nothing else includes this.
 *
 * A read outside the file gives zeros and records a fault, so a reader goes straight on and the
 * caller looks once, at the end. Loops stop at the first fault. */
#ifndef THYME_PROBE_BINARY_READER_H
#define THYME_PROBE_BINARY_READER_H

#include "probe/binary.h"

typedef struct {
    Arena *arena;
    Binary *out;
    Str bytes;
    Str member; /* while `bytes` is one of an archive */
    bool is_big_endian;
    const char *fault; /* the first */

    /* Tables may overlap and names may share their bytes, so the size of the file does not bound
     * the work by itself. Each byte that is read is taken off this. */
    uint64_t budget;
} BinaryReader;

void reader_fail(BinaryReader *r, const char *fault);

/* Whether the range lies in the file. If it does not, that is a fault. */
bool reader_holds(BinaryReader *r, uint64_t at, uint64_t size);
bool reader_holds_table(BinaryReader *r, uint64_t at, uint64_t count, uint64_t item_size);

uint64_t reader_number(BinaryReader *r, uint64_t at, unsigned size);

/* A copy of the text from `at` up to a byte `end`. */
Str reader_text(BinaryReader *r, uint64_t at, char end);

/* A copy of a field of fixed size, less its padding of NULs. */
Str reader_field(BinaryReader *r, uint64_t at, size_t size);

void reader_add_symbol(BinaryReader *r, bool is_defined, BinarySymbol symbol);

/* Each returns false, and records nothing, if the bytes are not of its format. */
bool elf_read(BinaryReader *r);
bool pe_read(BinaryReader *r);
bool coff_read(BinaryReader *r);
bool ar_read(BinaryReader *r);

#endif
