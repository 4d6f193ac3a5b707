/* From the address of a server, as it was typed, to the way to reach it. */
#ifndef THYME_REMOTE_ADDRESS_H
#define THYME_REMOTE_ADDRESS_H

#include "remote/options.h"
#include "remote/server.h"

/* Fills all that is to be set in a Server but its lane. `flag` names the address in an error. */
MUST_USE bool server_configure(Server *server, const char *flag, Str address, StrList headers,
                               const RemoteOptions *options, Diag *err);

#endif
