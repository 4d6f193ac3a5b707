/* `thyme configure`: looks at this machine, and writes what it finds to the rc file that the
 * workspace imports. docs/configure.md describes it. All lives as long as the process. */
#ifndef THYME_TOOLS_CONFIGURE_CONFIGURE_H
#define THYME_TOOLS_CONFIGURE_CONFIGURE_H

#include "base/layout.h"
#include "options/parse.h"
#include "probe/variables.h"
#include "remote/options.h"
#include "tools/finding.h"

typedef struct {
    const Layout *layout;
    const Options *options;
    Variables variables; /* the environment, then the command line; paths are absolute */
    Str rc_file;         /* absolute, or empty for the workspace's own */

    RemoteOptions remote; /* its executor is that of --remote */

    /* Asks the user, and gives an index. NULL if there is nobody to ask. */
    size_t (*choose)(Str question, StrList answers);
} ConfigureRequest;

/* One row of the table. */
typedef struct {
    const char *name;
    bool is_used;
    Str version;
    StrList paths;
    Str remark;
} Found;

typedef struct {
    VEC(Found) found;
    StrList lines; /* for the rc file */
    Str rc_file;
    bool was_written; /* only if no finding is an error */
    bool is_imported;
    StrList also_written; /* other files */
} Configuration;

void configure_run(const ConfigureRequest *request, Configuration *out, Findings *findings);

void configuration_table(const Configuration *configuration, Buf *out);
json_t *configuration_json(const Configuration *configuration);

#endif
