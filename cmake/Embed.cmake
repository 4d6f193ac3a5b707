# Makes the files that match `pattern` below `root` part of a target: see src/base/embedded.h.
function(thyme_embed target name root pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/${pattern})
  list(SORT files)
  set(list ${PROJECT_BINARY_DIR}/generated/${name}.txt)
  file(CONFIGURE OUTPUT ${list} CONTENT "${files}" @ONLY)
  list(TRANSFORM files PREPEND ${root}/)

  set(table ${PROJECT_BINARY_DIR}/generated/${name}.c)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_script.cmake)
  add_custom_command(
    OUTPUT ${table}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DROOT=${root} -DLIST=${list} -DOUT=${table} -P ${script}
    DEPENDS ${files} ${list} ${script}
    COMMENT "Embedding ${root}")
  target_sources(${target} PRIVATE ${table})
endfunction()
