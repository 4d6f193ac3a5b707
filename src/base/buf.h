/* A string being built. `Buf b = {.arena = arena}` grows in that arena; with no arena it grows
 * on the C heap and needs buf_free. */
#ifndef THYME_BASE_BUF_H
#define THYME_BASE_BUF_H

#include "base/str.h"

typedef struct {
    Arena *arena;
    char *ptr;
    size_t len, capacity;
} Buf;

/* Adds `size` bytes for the caller to fill, and returns their start. */
char *buf_extend(Buf *buf, size_t size);

void buf_add(Buf *buf, Str s);
void buf_add_char(Buf *buf, char c);
void buf_add_bytes(Buf *buf, const void *bytes, size_t size);
void buf_format(Buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vformat(Buf *buf, const char *format, va_list arguments);

/* The content so far, followed by a NUL. Valid until the next change. */
Str buf_str(Buf *buf);
void buf_free(Buf *buf);

#endif
