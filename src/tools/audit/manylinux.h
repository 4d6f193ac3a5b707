/* What a manylinux tag promises, by PEP 600 and the policies that auditwheel enforces. A policy is
 * named by the minor version of its glibc: 17 for manylinux_2_17, which is manylinux2014. */
#ifndef THYME_TOOLS_AUDIT_MANYLINUX_H
#define THYME_TOOLS_AUDIT_MANYLINUX_H

#include "probe/binary.h"

/* Reads "manylinux_2_28_x86_64" or "manylinux2014_aarch64". `machine` is empty if the tag ends
 * before it. */
bool manylinux_parse_tag(Str tag, unsigned *glibc_minor, Str *machine);

/* The oldest policy that has a symbol version such as GLIBCXX_3.4.29 on that machine. It is 0 for
 * a version that no policy limits, and MANYLINUX_NONE for one that none has. */
enum { MANYLINUX_NONE = 1000 };
unsigned manylinux_for_version(Str version, Str machine);

/* The oldest policy of its machine that the binary's symbol versions meet. `cause`, which may be
 * NULL, is the version that decides, or empty. Libraries that no policy has are passed over. */
unsigned manylinux_lowest(const Binary *binary, BinaryVersion *cause);

/* Whether every system of a manylinux tag has this library, such as libm.so.6. */
bool manylinux_provides(Str library);

/* Whether Windows or Python for Windows has this DLL. Case does not count. */
bool windows_provides(Str library);

#endif
