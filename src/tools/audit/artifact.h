/* What is audited, once it has been read, and the checks that look at it. */
#ifndef THYME_TOOLS_AUDIT_ARTIFACT_H
#define THYME_TOOLS_AUDIT_ARTIFACT_H

#include "net/checksum.h"
#include "probe/binary.h"
#include "tools/audit/protobuf_runtime.h"

typedef struct {
    Str name;      /* in the archive; of a lone library, its absolute path */
    Str installed; /* from site-packages: without NAME.data/platlib/. Empty if it goes elsewhere */
    uint64_t size;
    Checksum checksums[HASH_SHA512 + 1]; /* by kind: SHA-256, and others after artifact_rehash */
    Binary binary;                       /* zeroed if it is none */
    GeneratedCode code;                  /* of a NAME_pb2.py */
    bool is_damaged;                     /* and reported */
    bool is_neighbour; /* found through a lone library's run path, and not itself audited */
} Member;

typedef VEC(Member *) Members;

/* One platform tag. */
typedef struct {
    Str tag;
    BinaryFormat format;  /* unknown for `any`, and for a system that is not known here */
    Str machine;          /* as Binary has it, or empty */
    unsigned glibc_minor; /* of a manylinux tag, or 0 */
    bool is_musl;
} WheelPlatform;

typedef struct {
    Arena *arena; /* holds all that is below */
    Findings *findings;
    Str path;
    Loc loc;
    Members members;  /* files, in the archive's order */
    Members binaries; /* the programs and shared libraries among them */
    StrMap by_name;
    StrMap needed; /* each library that one of `binaries` needs, as library_key gives it */

    bool is_wheel;
    StrList python_tags, abi_tags;
    VEC(WheelPlatform) platforms; /* of the file's name; a wheel has one at least */
    Str dist_info;                /* the folder, or empty */
    Str record, metadata, wheel;  /* those files of it; `ptr` is NULL for one that is absent */
    Requirements requirements;
    bool loads_libraries; /* Python code in it loads libraries by hand, or adds DLL folders */
} Artifact;

/* Reads the tags from the file's name. If it has none, that is a finding and the result is false.
 */
bool artifact_read_tags(Artifact *artifact);

/* Reads a zip to its end. `is_whole` is false after a finding that ends the audit. */
MUST_USE bool artifact_read_zip(Artifact *artifact, bool *is_whole, Diag *err);

/* Reads the zip once more, for another kind of hash. */
void artifact_rehash(Artifact *artifact, HashKind kind);

/* Reads a lone library, and those that its run path leads to. */
MUST_USE bool artifact_read_library(Artifact *artifact, Diag *err);

/* Parses `bytes` as the member's binary. Damage is a finding. */
void artifact_add_binary(Artifact *artifact, Member *member, Str bytes);

/* The name of a library as its system compares it: in lower case for PE. */
Str library_key(Arena *arena, BinaryFormat format, Str name);

/* A folder of a run path as the loader sees it, if it starts with $ORIGIN. */
bool run_path_resolve(Arena *arena, Str entry, Str binary_path, Str *folder);

/* Whether the binary is for the wheel's platform. True of any lone library. */
bool artifact_is_native(const Artifact *artifact, const Binary *binary);

/* Whether Python would take it for an extension module, or its maker meant it for one. */
bool artifact_is_extension(const Artifact *artifact, const Member *member);

/* The checks, each in a file of its name. */
void audit_metadata(Artifact *artifact); /* also fills `requirements` */
void audit_record(Artifact *artifact);
void audit_platform(Artifact *artifact);
void audit_extensions(Artifact *artifact);
void audit_needed_libraries(Artifact *artifact);
void audit_run_paths(Artifact *artifact);
void audit_symbol_versions(Artifact *artifact);
void audit_cxx_abi(Artifact *artifact);
void audit_generated_code(Artifact *artifact);

#endif
