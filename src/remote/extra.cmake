set_source_files_properties(${dir}/server.c PROPERTIES
                            COMPILE_DEFINITIONS THYME_VERSION="${PROJECT_VERSION}")
