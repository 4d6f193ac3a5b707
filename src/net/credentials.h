/* Credential helpers, as --credential_helper names them. A helper is run as `PROGRAM get`, reads
 * {"uri": ...} and writes {"headers": {"NAME": ["VALUE", ...]}}. */
#ifndef THYME_NET_CREDENTIALS_H
#define THYME_NET_CREDENTIALS_H

#include "base/diag.h"

typedef struct {
    StrList rules; /* "PROGRAM", "HOST=PROGRAM" or "*.DOMAIN=PROGRAM" */
    Str workspace; /* where a helper runs, and what %workspace% stands for */
    Str scratch;   /* a folder of the user's own, for its input and output meanwhile */
    uint32_t timeout_ms;
} CredentialHelpers;

/* Appends a name in lower case and its value. False if HTTP forbids one of their characters. */
bool header_list_add(Arena *arena, StrList *headers, Str name, Str value);

/* Appends the headers that the most specific helper for the URL's host gives, if there is one.
 * Any thread may call this. No error tells a credential. */
MUST_USE bool credentials_get(Arena *arena, const CredentialHelpers *helpers, Str url,
                              StrList *headers, Diag *err);

#endif
