/* C and C++ text as far as checks read it: which names it mentions, and what it includes. Nothing
 * is preprocessed, so both sides of an #if count. */
#ifndef THYME_TOOLS_DOCTOR_SOURCES_H
#define THYME_TOOLS_DOCTOR_SOURCES_H

#include "tools/doctor/exam.h"

typedef struct {
    Str path;      /* absolute */
    Str code;      /* with blanks for comments and for the insides of strings; lines stay */
    StrList names; /* each once */
    StrMap name_set;
    StrMap string_makers; /* names that follow `string` and come before `(` */
    StrList includes;
} Source;

typedef VEC(const Source *) Sources;

/* `path` is from the execution root. NULL for a generated file, or one that cannot be read. */
const Source *source_of(Exam *exam, Str path);

/* Whether the file has one of the texts, which spaces part. It is much cheaper than source_of. */
bool source_may_have(const Exam *exam, Str path, const char *texts);

/* Takes the next name off `code`, and skips what is before it. */
bool source_next_name(Str *code, Str *name);

Loc source_place(const Source *source, const char *at); /* `at` lies in its `code` */

/* A compile's source, then each declared header that it includes, at any depth. */
typedef struct {
    Sources files;
    bool has_generated; /* one of those headers is not there before the build */
} Included;

Included source_included(Exam *exam, const Compile *compile);
bool included_mentions(const Included *included, Str name);

#endif
