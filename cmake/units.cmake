# greenroom_sources(<target> <sources>... [APART <folders>...])
#
# Adds sources to a target. With GREENROOM_UNITS they compile as one unit, so that the templates that
# they share are compiled once; those under each of the APART folders make a unit of their own.
# CMake's own unity build names sources by absolute paths, so no two clones would share a cache.
function(greenroom_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" APART)
  set(rest ${arg_UNPARSED_ARGUMENTS})
  list(TRANSFORM rest PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
  if(NOT GREENROOM_UNITS)
    target_sources(${target} PRIVATE ${rest})
    return()
  endif()

  foreach(folder IN LISTS arg_APART)
    file(GLOB_RECURSE own "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
    list(REMOVE_ITEM rest ${own})
    string(MAKE_C_IDENTIFIER "${folder}" name)
    greenroom_unit(${target} ${name} ${own})
  endforeach()
  greenroom_unit(${target} ${target} ${rest})
endfunction()

# greenroom_unit(<target> <name> <sources>...): writes units/<name>.cpp, which scripts/lint reads too.
function(greenroom_unit target name)
  set(folder "${CMAKE_BINARY_DIR}/units")
  set(text "")
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path "${folder}" "${source}")
    string(APPEND text "#include \"${path}\"\n")
    set_property(GLOBAL PROPERTY "GREENROOM_UNIT_WITH_${source}" ${ARGN})
  endforeach()
  file(CONFIGURE OUTPUT "${folder}/${name}.cpp" CONTENT "@text@" @ONLY)
  target_sources(${target} PRIVATE "${folder}/${name}.cpp")
endfunction()
