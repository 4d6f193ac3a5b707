set_source_files_properties(${dir}/commands/version.c PROPERTIES
                            COMPILE_DEFINITIONS THYME_VERSION="${PROJECT_VERSION}")
