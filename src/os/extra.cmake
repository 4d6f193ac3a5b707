if(NOT WIN32)
  target_compile_definitions(thyme_os PRIVATE _GNU_SOURCE)
  target_link_libraries(thyme_os PUBLIC crypto Threads::Threads ${CMAKE_DL_LIBS})
  return()
endif()

enable_language(RC)
add_library(thyme_manifest OBJECT ${dir}/win32/program.rc)
target_include_directories(thyme_manifest PRIVATE ${dir}/win32)
target_compile_definitions(thyme_os PUBLIC __USE_MINGW_ANSI_STDIO
                                    PRIVATE _WIN32_WINNT=0x0A00)
target_link_libraries(thyme_os PUBLIC bcrypt INTERFACE $<TARGET_OBJECTS:thyme_manifest>)
add_dependencies(thyme_os thyme_manifest)
# The first thread's stack is as large as os/thread.h promises for the others.
target_link_options(thyme_os INTERFACE -municode -static -Wl,--stack,0x4000000)
