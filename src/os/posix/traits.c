#include "os/traits.h"

#include <stdlib.h>

const OsTraits os_traits = {
    .command_bytes = 32 << 10, /* Bazel's --min_param_file_size */
    .program_suffixes = (const char *const[]){"", NULL},
    .temp_variables = (const char *const[]){"TMPDIR", NULL},
    .library_suffix = ".so",
    .shell = "/bin/bash",
    .python = "python3",
    .default_path = "/bin:/usr/bin",
    .strict_path = "/bin:/usr/bin:/usr/local/bin",
};

const char *os_temp_dir(void)
{
    const char *dir = getenv("TMPDIR");
    return dir && *dir ? dir : "/tmp";
}
