/* Generated Python code for protocol buffers, against the runtimes that requirements allow. */
#ifndef THYME_TOOLS_AUDIT_PROTOBUF_RUNTIME_H
#define THYME_TOOLS_AUDIT_PROTOBUF_RUNTIME_H

#include "tools/audit/requirement.h"
#include "tools/finding.h"

typedef struct {
    Str subject; /* a generated file, or a target that makes one */
    Loc loc;
    Str generator;         /* in words: "protoc 27.3", "a protoc older than 3.19" */
    ReleaseRange runtimes; /* that can import it; open at both ends if any can */
} GeneratedCode;

/* From the text of a NAME_pb2.py, or from a version as protoc prints it: 3.21.12 or 27.3. Neither
 * sets the subject or the place. */
GeneratedCode generated_code_of_text(Arena *arena, Str text);
GeneratedCode generated_code_of_protoc(Arena *arena, Release protoc);

/* A requirement on TensorFlow counts too, since each release of it allows only some runtimes. */
void protobuf_check_runtime(const GeneratedCode *code, Requirements requirements,
                            Findings *findings);

#endif
