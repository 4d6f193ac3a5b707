include(Embed)
thyme_embed(thyme_tools python ${PROJECT_SOURCE_DIR}/python *.py)
set_source_files_properties(${dir}/wheel/wheel.c PROPERTIES
                            COMPILE_DEFINITIONS THYME_VERSION="${PROJECT_VERSION}")
