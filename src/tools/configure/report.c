/* The result as a table and as JSON. */
#include "tools/configure/configure.h"

void configuration_table(const Configuration *configuration, Buf *out)
{
    int name_width = 0, version_width = 1;
    for (size_t i = 0; i < configuration->found.count; i++) {
        name_width = MAX(name_width, (int)strlen(configuration->found.items[i].name));
        version_width = MAX(version_width, (int)configuration->found.items[i].version.len);
    }
    for (size_t i = 0; i < configuration->found.count; i++) {
        const Found *row = &configuration->found.items[i];
        Str version = row->version.len ? row->version : STR("-");
        buf_format(out, "%-*s  %-*.*s", name_width, row->name, version_width, STR_ARG(version));
        size_t count = row->paths.count + (row->remark.len > 0);
        for (size_t line = 0; line < count; line++) {
            Str text = line < row->paths.count ? row->paths.items[line] : row->remark;
            buf_format(out, "%*s" STR_FMT "\n", 2 + (line ? name_width + 2 + version_width : 0), "",
                       STR_ARG(text));
        }
        if (!count)
            buf_add_char(out, '\n');
    }
}

static json_t *text_or_null(Str text)
{
    return text.len ? finding_json_text(text) : json_null();
}

static json_t *texts(StrList list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, finding_json_text(list.items[i]));
    return array;
}

json_t *configuration_json(const Configuration *configuration)
{
    json_t *found = json_object();
    for (size_t i = 0; i < configuration->found.count; i++) {
        const Found *row = &configuration->found.items[i];
        json_object_set_new(found, row->name,
                            json_pack("{sb so so so}", "used", row->is_used, "version",
                                      text_or_null(row->version), "paths", texts(row->paths),
                                      "remark", text_or_null(row->remark)));
    }
    return json_pack("{so so sb sb so so}", "found", found, "rc_file",
                     text_or_null(configuration->rc_file), "written", configuration->was_written,
                     "imported", configuration->is_imported, "lines", texts(configuration->lines),
                     "also_written", texts(configuration->also_written));
}
