/* The test.xml of a test that wrote none: one JUnit case that stands for the whole run. */
#ifndef THYME_EXEC_TEST_XML_H
#define THYME_EXEC_TEST_XML_H

#include "base/str.h"

/* `error` is empty for a pass. Bytes of `log` that XML cannot hold become `?`. */
Str test_xml(Arena *arena, Str name, uint32_t duration_ms, Str error, Str log);

#endif
