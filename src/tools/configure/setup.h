/* What the steps of `configure` share. A step looks for one thing, adds its rows to the table and
 * its lines to the rc file, and reports its faults as findings. configure.c lists the steps. */
#ifndef THYME_TOOLS_CONFIGURE_SETUP_H
#define THYME_TOOLS_CONFIGURE_SETUP_H

#include "probe/compiler.h"
#include "probe/python.h"
#include "tools/configure/configure.h"
#include "tools/configure/project.h"

typedef struct {
    Arena *arena;
    const ConfigureRequest *request;
    const Variables *variables;
    Project project;
    Configuration *out;
    Findings *findings;

    Variables written; /* by setup_variable */

    /* Each is set by its step, and stays zeroed if there is none. */
    PythonFacts python;
    Compiler compiler;
    bool uses_cuda;
} Setup;

void configure_python(Setup *setup);
void configure_visual_studio(Setup *setup);
void configure_compiler(Setup *setup);
void configure_bash(Setup *setup);
void configure_cpu(Setup *setup);
void configure_framework(Setup *setup);
void configure_cuda(Setup *setup);
void configure_script_options(Setup *setup);
void configure_cluster(Setup *setup);

/* Adds a row, for the caller to fill. It is valid until the next one. */
Found *setup_row(Setup *setup, const char *name);
void setup_row_path(Setup *setup, Found *row, Str path);

/* Adds a line of Thyme's own words. Text from the user or the machine goes through the next two. */
void setup_line(Setup *setup, const char *format, ...) PRINTF_LIKE(2);

/* Adds `SECTION --FLAG=VALUE`. A value that an rc file cannot hold is an error. */
void setup_flag(Setup *setup, const char *section, const char *flag, Str value);

/* Adds the lines that give the variable to repository rules. */
void setup_variable(Setup *setup, const char *name, Str value);

/* A variable that holds yes or no. Any other value is an error. */
bool setup_switch(Setup *setup, const char *name, bool otherwise);

/* Whether the file is one that a script like TensorFlow's would write, and Bazel may read. */
bool setup_speaks_as_tensorflow(const Setup *setup);

void setup_fail(Setup *setup, const Diag *err);
bool setup_failed(const Setup *setup);
bool setup_on_windows(void);

#endif
