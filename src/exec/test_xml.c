#include "exec/test_xml.h"

#include "base/buf.h"

/* The length of the UTF-8 character at the start of `text`, or 0 if XML 1.0 has no such. */
static size_t xml_char_length(Str text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t code = (unsigned char)text.ptr[0];
    if (code < 0x80)
        return code >= ' ' || code == '\t' || code == '\n' || code == '\r';
    size_t length = code >= 0xf8 ? 0 : code >= 0xf0 ? 4 : code >= 0xe0 ? 3 : code >= 0xc0 ? 2 : 0;
    if (length == 0 || length > text.len)
        return 0;
    code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text.ptr[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text.ptr[i] & 0x3f);
    }
    bool excluded = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code < least[length] || code > 0x10ffff || excluded ? 0 : length;
}

static Str escaped(Arena *arena, Str text)
{
    Buf out = {.arena = arena};
    while (text.len) {
        size_t length = xml_char_length(text);
        if (length == 0)
            buf_add_char(&out, '?');
        else if (strchr("<>&\"", text.ptr[0]))
            buf_format(&out, "&#%d;", text.ptr[0]);
        else
            buf_add(&out, str_prefix(text, length));
        text = str_skip(text, MAX(length, 1));
    }
    return buf_str(&out);
}

Str test_xml(Arena *arena, Str name, uint32_t duration_ms, Str error, Str log)
{
    const char *quoted = escaped(arena, name).ptr;
    unsigned seconds = duration_ms / 1000;
    Buf out = {.arena = arena};
    buf_format(&out,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
               "  <testsuite name=\"%s\" tests=\"1\" failures=\"0\" errors=\"%d\">\n"
               "    <testcase name=\"%s\" status=\"run\" duration=\"%u\" time=\"%u\">",
               quoted, error.len > 0, quoted, seconds, seconds);
    if (error.len)
        buf_format(&out, "<error message=\"%s\"></error>", escaped(arena, error).ptr);
    buf_add(&out, STR("</testcase>\n    <system-out>"));
    buf_add(&out, escaped(arena, log));
    buf_add(&out, STR("</system-out>\n  </testsuite>\n</testsuites>\n"));
    return buf_str(&out);
}
