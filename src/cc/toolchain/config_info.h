/* CcToolchainConfigInfo: reading the structs of cc_toolchain_config_lib.bzl into the model. */
#ifndef THYME_CC_TOOLCHAIN_CONFIG_INFO_H
#define THYME_CC_TOOLCHAIN_CONFIG_INFO_H

#include "cc/toolchain/model.h"
#include "load/provider.h"

extern const Provider cc_config_info_provider;
extern const Type cc_config_type; /* of a CcConfig */

/* cc_common.create_cc_toolchain_config_info. */
extern const Param cc_config_info_params[];
bool cc_config_info_create(Eval *ev, Value self, const Value *args, Value *result);

#endif
