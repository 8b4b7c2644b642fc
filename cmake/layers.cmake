# greenroom_library(<target> <folder> [APART <folders>...] USES <targets>...)
#
# A library of every source under <folder>. Its headers are included by their path from the top of
# the tree, yet only targets that link it can see them: the include path holds a link to this one
# folder, never the tree itself. An include against the direction of dependencies does not compile.
function(greenroom_library target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "APART;USES")
  set(window "${PROJECT_BINARY_DIR}/include/${target}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${window}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${window}/${folder}" SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  if(sources)
    add_library(${target} STATIC)
    greenroom_sources(${target} ${sources} APART ${arg_APART})
    target_precompile_headers(${target} REUSE_FROM common_headers)
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${target} ${scope} "${window}")
  target_link_libraries(${target} ${scope} ${arg_USES})
endfunction()
