package(default_visibility = ["//visibility:public"])

# No platform has this value, so a target that asks for it is always skipped.
constraint_value(
    name = "incompatible",
    constraint_setting = ":incompatible_setting",
)

constraint_setting(name = "incompatible_setting")
