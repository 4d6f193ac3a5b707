/* The wheel's NAME_pb2.py files, against its requirements. One stands for all of its kind. */
#include "tools/audit/artifact.h"

void audit_generated_code(Artifact *artifact)
{
    /* A wheel that holds the runtime needs no other. */
    if (str_map_find(&artifact->by_name, STR("google/protobuf/descriptor.py")))
        return;
    StrMap seen = {0};
    for (size_t i = 0; i < artifact->members.count; i++) {
        Member *member = artifact->members.items[i];
        if (member->code.generator.len == 0 ||
            !str_map_add(artifact->arena, &seen, member->code.generator))
            continue;
        member->code.subject = member->name;
        member->code.loc = artifact->loc;
        protobuf_check_runtime(&member->code, artifact->requirements, artifact->findings);
    }
}
