# LEMON 1.3 uses parts of std::allocator that C++20 removed.
add_library(clairvoyant STATIC clairvoyant/clairvoyant.cpp)
set_target_properties(clairvoyant PROPERTIES CXX_STANDARD 17)
target_link_libraries(clairvoyant PRIVATE lemon)

add_executable(quality)
greenroom_sources(quality checked_run.cpp estimates.cpp fairness.cpp passing_over.cpp quality.cpp
  workloads.cpp)
target_include_directories(quality PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(quality PRIVATE clairvoyant tools_simulate test_support)
target_precompile_headers(quality REUSE_FROM common_headers)

add_test(NAME quality_of_teams COMMAND quality --seeds 1 fairness passed-over)
add_test(NAME quality_of_estimates COMMAND quality --seeds 1 --tickets 10000 estimates)
