/* An item of exec_properties is a word of an action's `exec_info`: this, and then NAME=VALUE. */
#ifndef THYME_PLAN_PROPERTY_H
#define THYME_PLAN_PROPERTY_H

#define PLAN_PROPERTY_PREFIX "exec-property:"

#endif
