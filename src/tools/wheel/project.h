/* What a workspace's pyproject.toml says about its wheel. */
#ifndef THYME_TOOLS_WHEEL_PROJECT_H
#define THYME_TOOLS_WHEEL_PROJECT_H

#include "options/options.h"
#include "tools/wheel/helper.h"

typedef struct {
    Helper helper;
    Str file;          /* absolute; need not exist if flags give the name and the version */
    Str name, version; /* of --wheel_name and --wheel_version, or empty */

    Str module;           /* the name as a wheel's file has it: "sample_package" */
    StrList dependencies; /* "protobuf>=5.28.3; sys_platform != 'win32'" */
    Str requires_python;  /* ">=3.11", or empty */
    StrList pythons;      /* the versions that this allows: "3.11", "3.12"... */
    StrList targets;      /* of [tool.thyme] */
    StrList flags;        /* the rest of [tool.thyme], as words of a command line */
} WheelProject;

/* Reads the file that --pyproject names, by default the workspace's. The error "no-pyproject" means
 * that it is absent or has no [project]. The caller holds the output base's lock. */
MUST_USE bool wheel_project_read(const Layout *layout, const Options *options, WheelProject *out,
                                 Diag *err);

/* A new request for a step that reads the same project. */
json_t *wheel_project_request(const WheelProject *project, const char *step);

#endif
