/* What a linker or a loader reads from a binary: ELF files, PE images, COFF objects, and `ar`
 * archives of objects, for any machine. Of Mach-O only the format and the machine are read.
 *
 * The bytes may be anyone's. Every offset is checked, and time and memory are linear in the size
 * of the file. The result lies wholly in the arena. Any thread may call anything here. */
#ifndef THYME_PROBE_BINARY_H
#define THYME_PROBE_BINARY_H

#include "base/diag.h"

typedef enum {
    BINARY_UNKNOWN, /* text, data, a linker script, compiler bitcode */
    BINARY_ELF,
    BINARY_PE, /* and COFF objects */
    BINARY_MACHO,
} BinaryFormat;

typedef enum {
    BINARY_OTHER,
    BINARY_OBJECT,
    BINARY_PROGRAM,
    BINARY_SHARED,  /* a .so or a DLL */
    BINARY_ARCHIVE, /* static or import library; format and machine are its first object's */
} BinaryKind;

typedef struct {
    Str name;    /* as the linker sees it */
    Str version; /* ELF: such as GLIBC_2.34, or empty */
    Str library; /* of an undefined symbol, if the file says: a DLL, or the owner of `version` */
    Str member;  /* in an archive, the object that has it */
    bool is_weak;
    bool is_data; /* known only in a COFF object: it lies in no section of code */
} BinarySymbol;

typedef VEC(BinarySymbol) BinarySymbols;

typedef struct {
    Str library; /* libc.so.6 */
    Str version; /* GLIBC_2.34 */
} BinaryVersion;

typedef struct {
    BinaryFormat format;
    BinaryKind kind;
    Str machine; /* as in Linux wheel tags, for PE too: x86_64, i686, aarch64, armv7l, ppc64le */

    Str soname;        /* or the name in a DLL's export table */
    StrList needed;    /* libraries that are loaded with it, in order */
    StrList delayed;   /* PE: libraries that are loaded on first use */
    StrList run_paths; /* one folder each, with $ORIGIN as it is written */
    bool has_runpath;  /* they are DT_RUNPATH, which unlike DT_RPATH serves only direct needs */
    uint64_t run_path_offset; /* in the file, of the string that joins them */
    VEC(BinaryVersion) needed_versions;
    StrList defined_versions;

    /* Global symbols. Of a program or shared library, these are its exports and its imports. */
    BinarySymbols defined, undefined;
    bool has_initializers; /* an object, or a member of an archive, has code that runs at load */
} Binary;

/* How many bytes binary_is_likely looks at. */
enum { BINARY_HEAD_SIZE = 8 };

/* Whether a file that starts so is worth reading whole. False for COFF objects. */
bool binary_is_likely(Str head);

/* Bytes of no known format are no fault: they give BINARY_UNKNOWN and BINARY_OTHER. A file that is
 * cut off or damaged gives the error "binary-damaged", with no place; `shown` names it there. */
MUST_USE bool binary_parse(Arena *arena, Str bytes, Str shown, Binary *out, Diag *err);
MUST_USE bool binary_read(Arena *arena, Str path, Binary *out, Diag *err);

const BinarySymbol *binary_find(BinarySymbols symbols, Str name); /* NULL if there is none */

const char *binary_format_name(BinaryFormat format); /* "ELF", "PE", "Mach-O" or "unknown" */

#endif
