/* The parts of URLs. */
#ifndef THYME_NET_URL_H
#define THYME_NET_URL_H

#include "base/str.h"

/* They point into the text. All are empty if it has no "://", but for the `file:/path` form. */
typedef struct {
    Str scheme;
    Str user; /* with the password */
    Str host, port;
    Str path;
    Str query; /* from the `?` or `#` on */
} Url;

Url url_split(Str text);
bool url_is_http(Str text); /* or https */

/* Whether the scheme, host and port are the same, so that credentials may go to both. */
bool url_same_origin(Str a, Str b);

/* Whether it is a file: URL of this machine; if so `path` is the file. */
bool url_file_path(Arena *arena, Str text, Str *path);

/* The last part of the path. */
Str url_file_name(Arena *arena, Str text);

/* For messages: without user, password, or query values that look like credentials. */
Str url_shown(Arena *arena, Str text);

#endif
