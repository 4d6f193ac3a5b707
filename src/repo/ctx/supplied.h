/* --repository_source: the user's folder or file stands in for a rule's first download that can
 * take it. Each of these uses up `ctx->supplied`, and makes it an input. */
#ifndef THYME_REPO_CTX_SUPPLIED_H
#define THYME_REPO_CTX_SUPPLIED_H

#include "net/download.h"
#include "net/extract.h"
#include "repo/ctx/ctx.h"

/* In place of net_download. The supplied path is not a folder. Another checksum than the declared
 * one is a warning. */
MUST_USE bool supplied_download(RepoCtx *ctx, const Download *download, SinkSums *sums, Diag *err);

/* In place of net_download and net_extract. The top folder that strip_prefix names may have another
 * name in what is supplied, or be gone. */
MUST_USE bool supplied_extract(RepoCtx *ctx, const Download *download, Extraction extraction,
                               SinkSums *sums, Diag *err);

/* In place of a checkout, of which the repository is the given folder. */
MUST_USE bool supplied_checkout(RepoCtx *ctx, Str folder, Diag *err);

#endif
