// The runfiles library under the name that it has in rules_cc.
#ifndef THYME_RULES_CC_RUNFILES_H_
#define THYME_RULES_CC_RUNFILES_H_

#include "tools/cpp/runfiles/runfiles.h"

namespace rules_cc
{
namespace cc
{
namespace runfiles
{

using ::bazel::tools::cpp::runfiles::Runfiles;

} // namespace runfiles
} // namespace cc
} // namespace rules_cc

#endif
