/* One try at one URL, through its redirects. */
#ifndef THYME_NET_TRANSFER_H
#define THYME_NET_TRANSFER_H

#include "net/download.h"
#include "net/plugin.h"

typedef enum {
    TRY_DONE,
    TRY_ABSENT,  /* the source says that it has no such file */
    TRY_FAILED,  /* and would again */
    TRY_AGAIN,   /* a passing fault */
    TRY_STOPPED, /* by the user, the caller or the sink */
} TryOutcome;

typedef struct {
    TryOutcome outcome;
    Str reason;
} Try;

typedef struct {
    const NetPlugin *plugin;
    const NetConfig *config;
    const Download *download;
    Mirror mirror;
    bool use_netrc;
} Transfer;

Try transfer_run(const Transfer *transfer, Arena *arena, Sink *sink);

bool download_is_stopped(const Download *download);

#endif
