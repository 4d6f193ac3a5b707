"""The built-in java_package_configuration rule, which loads but does not build."""

def java_package_configuration(**attrs):
    native.java_package_configuration(**attrs)
