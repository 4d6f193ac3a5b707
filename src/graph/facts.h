/* Facts: what the front half has seen of the outside. The same code observes a fact when it is
 * first needed and when a seal is checked, so the two cannot disagree. */
#ifndef THYME_GRAPH_FACTS_H
#define THYME_GRAPH_FACTS_H

#include "base/fs.h"
#include "base/layout.h"
#include "base/map.h"
#include "os/thread.h"

typedef enum {
    FACT_FILE,    /* its content */
    FACT_LISTING, /* the names and kinds in a folder */
    FACT_KIND,
    FACT_LINK,
    FACT_REAL_PATH,
    FACT_STAT,
    FACT_VARIABLE,
    FACT_TYPE_COUNT,
} FactType;

/* A fact holds while `answer` and `outcome` stay the same. Has no padding. */
typedef struct {
    Fingerprint answer;
    uint32_t outcome; /* an OsKind for FACT_KIND, otherwise an OsError */

    /* Of a file or a listing: whether it is enough that `stat` is unchanged. It is not if the file
     * was changed so lately that another change could leave the same times. */
    uint32_t stat_vouches;
    OsStat stat;
} Observation;

/* What an observation yields besides. */
typedef struct {
    Str text;
    Listing listing;
    Diag err; /* of a file or listing that cannot be read */
} Sight;

/* `name` is an absolute path or a variable's name, and ends in NUL. Of `layout`, only the workspace
 * and the output base are read. */
Observation fact_observe(Arena *arena, const Layout *layout, FactType type, Str name, Sight *sight);
bool observation_agrees(const Observation *a, const Observation *b);

typedef struct {
    FactType type;
    Str name;
    Observation seen;
    Listing listing;
} Fact;

typedef struct {
    OsMutex lock;
    StrMap by_name[FACT_TYPE_COUNT];
    VEC(const Fact *) all;
    bool incomplete; /* they do not describe all that was read */
} Facts;

/* Whether other facts imply this one. Only when no other thread runs. */
bool fact_is_implied(const Facts *facts, const Fact *fact);

#endif
