/* What a depset of linker inputs means to one kind of link. Nothing here flattens it. */
#ifndef THYME_CC_LINK_INPUTS_H
#define THYME_CC_LINK_INPUTS_H

#include "cc/info.h"
#include "cc/toolchain/variables.h"

/* A link's mode is a set of these. */
enum {
    LINK_PREFERS_STATIC = 1 << 0,
    LINK_MAKES_LIBRARY = 1 << 1, /* so it prefers PIC archives, and drops -pie */
    LINK_OBJECT_GROUPS = 1 << 2, /* an archive's objects stand in for it */
    LINK_WHOLE_ARCHIVES = 1 << 3,
};

/* The toolchain's variable libraries_to_link: `objects`, then the libraries. */
Var link_libraries_variable(Arena *arena, FileList objects, Value linker_inputs, uint32_t mode);

/* The variable user_link_flags: `before`, those of the inputs, then `after`. */
Var link_flags_variable(Arena *arena, StrList before, Value linker_inputs, StrList after,
                        uint32_t mode);

/* Depsets of files: all that the link reads, and the shared libraries among them, in order. */
Value link_input_files(Heap *heap, Value linker_inputs, uint32_t mode);
Value link_shared_libraries(Heap *heap, Value linker_inputs, uint32_t mode);

/* The objects of the archives among them, as far as they are known. */
Value link_archived_objects(Heap *heap, Value linker_inputs, uint32_t mode);

/* The shared libraries that a program so linked loads. */
Value link_runtime_files(Heap *heap, Value linker_inputs, bool prefers_static);
const File *library_runtime_file(const Library *library, bool prefers_static); /* or NULL */

#endif
