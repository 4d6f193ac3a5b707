/* The downloader config: lines that rewrite, allow and block the URLs of downloads.
 *
 *     rewrite github.com/(.*) mirror.example/github/$1
 *     allow mirror.example
 *     block *
 *     all_blocked_message Ask the build team to mirror it.
 *
 * A pattern must match the whole of an http or https URL after its "://". Each rewrite that matches
 * gives one URL, and these take the original's place. A host stands for its subdomains too, and
 * `allow` wins over `block`. */
#ifndef THYME_NET_URL_RULES_H
#define THYME_NET_URL_RULES_H

#include "base/diag.h"

typedef struct UrlRules UrlRules;

/* The result lasts as long as the process. */
const UrlRules *url_rules_parse(Sym file, Str text, Diag *err);

/* Appends what is to be tried for the URL, which may be nothing. `rules` may be NULL. */
void url_rules_apply(const UrlRules *rules, Arena *arena, Str url, StrList *out);

Str url_rules_blocked_message(const UrlRules *rules);

#endif
