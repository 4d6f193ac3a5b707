/* An HTTP cache: GET and PUT of URL/ac/HASH and URL/cas/HASH. */
#ifndef THYME_REMOTE_HTTP_STORE_H
#define THYME_REMOTE_HTTP_STORE_H

#include "remote/server.h"
#include "remote/store.h"

Store *http_store_new(Server *server); /* in the server's arena */

#endif
