include(Embed)
thyme_embed(thyme_repo embedded ${PROJECT_SOURCE_DIR}/builtins *)
