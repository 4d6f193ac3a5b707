# libcurl and libarchive, with all that they load, would slow every start tenfold. They are linked
# into one plugin that lies beside the program and is opened on first use: see plugin.h.
find_package(CURL 7.85 REQUIRED)
find_package(LibArchive 3.4 REQUIRED)

file(GLOB plugin_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/plugin/*.c)
add_library(thyme_plugin MODULE ${plugin_sources})
set_target_properties(thyme_plugin PROPERTIES PREFIX "" OUTPUT_NAME thyme-net C_VISIBILITY_PRESET hidden)
target_include_directories(thyme_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(thyme_plugin PRIVATE CURL::libcurl LibArchive::LibArchive)
install(TARGETS thyme_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_BINDIR})

# Windows looks for the DLLs that the plugin needs beside it.
if(THYME_WINDOWS_LIBRARIES)
  file(GLOB plugin_dlls ${THYME_WINDOWS_LIBRARIES}/plugin/*.dll)
  file(COPY ${plugin_dlls} DESTINATION ${PROJECT_BINARY_DIR})
  install(FILES ${plugin_dlls} DESTINATION ${CMAKE_INSTALL_BINDIR})
  target_link_options(thyme_plugin PRIVATE -static-libgcc)
endif()

add_dependencies(thyme_net thyme_plugin)

# A second plugin talks to remote caches and clusters. Without its libraries, those are refused.
find_package(OpenSSL 3 COMPONENTS SSL)
find_path(nghttp2_INCLUDE nghttp2/nghttp2.h)
find_library(nghttp2_LIBRARY nghttp2)
if(NOT OpenSSL_FOUND OR NOT nghttp2_INCLUDE OR NOT nghttp2_LIBRARY)
  message(NOTICE "No remote caches or execution: they need OpenSSL and libnghttp2-dev.")
  return()
endif()
file(GLOB rpc_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/plugin/rpc/*.c)
add_library(thyme_rpc_plugin MODULE ${rpc_sources})
set_target_properties(thyme_rpc_plugin PROPERTIES PREFIX "" OUTPUT_NAME thyme-rpc C_VISIBILITY_PRESET hidden)
target_include_directories(thyme_rpc_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src ${nghttp2_INCLUDE})
target_link_libraries(thyme_rpc_plugin PRIVATE CURL::libcurl OpenSSL::SSL ${nghttp2_LIBRARY})
if(WIN32)
  target_sources(thyme_rpc_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src/os/win32/network.c)
  target_compile_definitions(thyme_rpc_plugin PRIVATE NGHTTP2_STATICLIB)
  target_link_options(thyme_rpc_plugin PRIVATE -static)
else()
  target_sources(thyme_rpc_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src/os/posix/network.c)
endif()
install(TARGETS thyme_rpc_plugin LIBRARY DESTINATION ${CMAKE_INSTALL_BINDIR})
add_dependencies(thyme_net thyme_rpc_plugin)
