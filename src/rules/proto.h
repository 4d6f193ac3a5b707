/* Protocol buffers. The rules are Starlark, in builtins/bazel_tools/tools/proto. */
#ifndef THYME_RULES_PROTO_H
#define THYME_RULES_PROTO_H

#include "load/load.h"

/* Defines the rules, ProtoInfo, proto_common, cc_proto_aspect and ctx.fragments.proto. */
void proto_install(Loader *loader);

#endif
