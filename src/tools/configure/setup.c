#include "tools/configure/setup.h"

#include "base/path.h"
#include "os/machine.h"
#include "tools/configure/rc_file.h"

Found *setup_row(Setup *setup, const char *name)
{
    vec_push(setup->arena, &setup->out->found, (Found){name});
    return &vec_last(&setup->out->found);
}

void setup_row_path(Setup *setup, Found *row, Str path)
{
    row->is_used = true;
    vec_push(setup->arena, &row->paths, path);
}

void setup_line(Setup *setup, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Str line = str_vformat(setup->arena, format, arguments);
    va_end(arguments);
    if (!str_list_has(setup->out->lines, line))
        vec_push(setup->arena, &setup->out->lines, line);
}

static bool check_value(Setup *setup, const char *name, Str value)
{
    if (rc_file_can_hold(value))
        return true;
    Str shown = str_replace(setup->arena, value, STR("\n"), STR("\\n"));
    shown = str_replace(setup->arena, shown, STR("\r"), STR("\\r"));
    Finding *finding =
        finding_add(setup->findings, FINDING_VALUE_NOT_WRITABLE, NO_LOC, shown,
                    "%s has a newline, which an rc file cannot hold: %s", name, shown.ptr);
    diag_fix(&finding->diag, "rename the folder, or name a link to it");
    return false;
}

void setup_flag(Setup *setup, const char *section, const char *flag, Str value)
{
    if (check_value(setup, str_format(setup->arena, "--%s", flag).ptr, value))
        setup_line(setup, "%s --%s=%s", section, flag,
                   rc_file_quote(setup->arena, value, false).ptr);
}

/* --action_env is all that old versions of Bazel have, and TensorFlow's actions read it too. */
bool setup_speaks_as_tensorflow(const Setup *setup)
{
    return setup->project.search != SEARCH_NONE || setup->project.framework_rule.path.len ||
           project_mentions(setup->project.script, "action_env") ||
           str_is(path_basename(setup->out->rc_file), ".tf_configure.bazelrc");
}

void setup_variable(Setup *setup, const char *name, Str value)
{
    if (!check_value(setup, name, value))
        return;
    vec_push(setup->arena, &setup->written, (Variable){str_from(name), value});
    const char *quoted = rc_file_quote(setup->arena, value, true).ptr;
    if (!setup_speaks_as_tensorflow(setup)) {
        setup_line(setup, "common --repo_env %s=%s", name, quoted);
        return;
    }
    setup_line(setup, "build --action_env %s=%s", name, quoted);
    /* The workspace's --repo_env would win over that, wherever it stands. */
    if (project_sets_repo_env(&setup->project, name, setup->out->rc_file))
        setup_line(setup, "build --repo_env %s=%s", name, quoted);
}

bool setup_switch(Setup *setup, const char *name, bool otherwise)
{
    const Variable *variable = variable_find(setup->variables, name);
    bool value;
    if (!variable)
        return otherwise;
    if (flag_parse_bool(str_trim(variable->value), &value))
        return value;
    Finding *finding =
        finding_add(setup->findings, FINDING_BAD_SWITCH, NO_LOC, variable->name,
                    "%s is neither yes nor no", variable_text(setup->arena, variable).ptr);
    diag_fix(&finding->diag, "set %s to 1 or 0", name);
    return false;
}

void setup_fail(Setup *setup, const Diag *err)
{
    finding_adopt(setup->findings, SEVERITY_ERROR, err);
}

bool setup_failed(const Setup *setup)
{
    return findings_count(setup->findings, SEVERITY_ERROR);
}

bool setup_on_windows(void)
{
    return str_is(str_from(os_name()), "windows");
}
