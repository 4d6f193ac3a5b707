/* Running a repository rule's implementation. */
#ifndef THYME_REPO_CTX_REPOSITORY_CTX_H
#define THYME_REPO_CTX_REPOSITORY_CTX_H

#include "repo/ctx/ctx.h"

/* Runs it in `ctx->dir`, and leaves what it read in `ctx->inputs`. */
MUST_USE bool repository_ctx_run(RepoCtx *ctx, const RepoDef *def, Diag *err);

#endif
