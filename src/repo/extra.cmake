# Every file under builtins/ becomes part of the program: see embedded.h.
file(GLOB_RECURSE builtin_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/builtins
     ${PROJECT_SOURCE_DIR}/builtins/*)
list(SORT builtin_files)
set(builtin_list ${PROJECT_BINARY_DIR}/generated/builtins.txt)
file(CONFIGURE OUTPUT ${builtin_list} CONTENT "${builtin_files}" @ONLY)
list(TRANSFORM builtin_files PREPEND ${PROJECT_SOURCE_DIR}/builtins/)

set(embedded ${PROJECT_BINARY_DIR}/generated/embedded.c)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/builtins -DLIST=${builtin_list}
          -DOUT=${embedded} -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${builtin_files} ${builtin_list} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  COMMENT "Embedding builtins/")
target_sources(thyme_repo PRIVATE ${embedded})
