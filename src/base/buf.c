#include "base/buf.h"

#include <stdio.h>

char *buf_extend(Buf *buf, size_t size)
{
    size_t needed = buf->len + size + 1; /* there is always room for the NUL */
    if (needed > buf->capacity)
        buf->ptr = vec_grow(buf->arena, buf->ptr, &buf->capacity, needed, 1);
    buf->len += size;
    return buf->ptr + buf->len - size;
}

void buf_add_bytes(Buf *buf, const void *bytes, size_t size)
{
    if (size)
        memcpy(buf_extend(buf, size), bytes, size);
}

void buf_add(Buf *buf, Str s)
{
    buf_add_bytes(buf, s.ptr, s.len);
}

void buf_add_char(Buf *buf, char c)
{
    *buf_extend(buf, 1) = c;
}

void buf_vformat(Buf *buf, const char *format, va_list arguments)
{
    char small[512];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(small, sizeof small, format, arguments);
    size_t size = length > 0 ? (size_t)length : 0;
    if (size < sizeof small)
        buf_add_bytes(buf, small, size);
    else
        vsnprintf(buf_extend(buf, size), size + 1, format, again);
    va_end(again);
}

void buf_format(Buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buf_vformat(buf, format, arguments);
    va_end(arguments);
}

Str buf_str(Buf *buf)
{
    if (!buf->ptr)
        return STR("");
    buf->ptr[buf->len] = '\0';
    return (Str){buf->ptr, buf->len};
}

void buf_free(Buf *buf)
{
    if (!buf->arena)
        mem_free(buf->ptr);
    *buf = (Buf){.arena = buf->arena};
}
