greenroom_library(fuzz_targets tests/fuzz/targets
  USES node_allocators node_net tools_flexmatch tools_simulate)

add_library(fuzz_driver OBJECT)
greenroom_sources(fuzz_driver driver/entry_points.cpp driver/msgpack_mutator.cpp)
target_link_libraries(fuzz_driver PRIVATE fuzz_targets)
target_precompile_headers(fuzz_driver REUSE_FROM common_headers)

if(NOT GREENROOM_FUZZ)
  return()
endif()

# The parsers' libraries depend on the actors and on Beast, which no parser calls and which take
# most of the time to compile. So the fuzzer links these archives and leaves out their dependencies.
set(parsers fuzz_targets node_allocators tools_flexmatch tools_simulate node_api node_dashboard
  node_metrics)
add_executable(fuzz $<TARGET_OBJECTS:fuzz_driver> "${PROJECT_SOURCE_DIR}/node/net/link_handshake.cpp")
target_include_directories(fuzz PRIVATE $<TARGET_PROPERTY:node_net,INTERFACE_INCLUDE_DIRECTORIES>)
target_precompile_headers(fuzz REUSE_FROM common_headers)
foreach(library IN LISTS parsers)
  target_link_libraries(fuzz PRIVATE $<TARGET_FILE:${library}>)
endforeach()
target_link_libraries(fuzz PRIVATE node_config OpenSSL::Crypto PkgConfig::sodium prometheus-cpp-core)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
