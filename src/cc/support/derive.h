/* A depset of files that mirrors another depset, node by node. Each frozen node is mirrored once
 * for the whole process, so a thousand programs over one graph of libraries share the work and the
 * memory. Nodes that would be empty are left out. */
#ifndef THYME_CC_SUPPORT_DERIVE_H
#define THYME_CC_SUPPORT_DERIVE_H

#include "starlark/depset.h"

/* Adds the files for one item. It must depend on nothing but the item and the mode. */
typedef void (*Deriver)(Value item, uint32_t mode, DepsetBuilder *files);

/* What mirrors nodes that are not frozen goes in `heap`. The result keeps the order. */
Value derive_files(Heap *heap, Value depset, Deriver deriver, uint32_t mode);

#endif
