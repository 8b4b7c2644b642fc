greenroom_library(fuzz_targets tests/fuzz/targets
  USES node_allocators node_net tools_flexmatch tools_simulate)

add_library(fuzz_driver OBJECT)
greenroom_sources(fuzz_driver driver/entry_points.cpp driver/msgpack_mutator.cpp)
target_link_libraries(fuzz_driver PRIVATE fuzz_targets)
target_precompile_headers(fuzz_driver REUSE_FROM common_headers)

if(NOT GREENROOM_FUZZ)
  return()
endif()

add_executable(fuzz $<TARGET_OBJECTS:fuzz_driver>)
target_link_libraries(fuzz PRIVATE fuzz_targets)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
