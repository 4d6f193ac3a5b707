/* Reading the arguments that `download` and `download_and_extract` have in common. */
#ifndef THYME_REPO_CTX_REQUEST_H
#define THYME_REPO_CTX_REQUEST_H

#include "net/download.h"
#include "starlark/eval.h"

/* Any but `url` may be unset. */
typedef struct {
    Value url, sha256, integrity, canonical_id, auth, headers;
} RequestArgs;

/* Fills all of the Download but its output. It lies in the RepoCtx's arena, and borrows nothing. */
MUST_USE bool request_read(Eval *ev, RequestArgs args, Download *download);

#endif
