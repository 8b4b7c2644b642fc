# greenroom_embed(<target> <header> <function> <patterns>...)
#
# Compiles the text files that match <patterns> into <target>. <header> declares <function>, which
# returns a map from each file's name to its text. An edit to a file makes CMake run again.
function(greenroom_embed target header function)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(READ "${file}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${function}.cpp" @ONLY CONTENT [[
#include "@header@"
std::map<std::string_view, std::string_view> greenroom::@function@() {
  return {@entries@};
}
]])
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
endfunction()
