/* The lines that tell how a build went, worded as scripts expect them from Bazel. */
#ifndef THYME_CLI_BUILD_REPORT_H
#define THYME_CLI_BUILD_REPORT_H

#include "cli/build.h"

void build_report_analysis(const Build *build); /* "Analyzed 2 targets (...)" */
void build_report_outputs(const Build *build);  /* "Target //a:b up-to-date: ..." */
void build_report_work(const Build *build);     /* the time, the processes and the verdict */

#endif
