# What scripts/bench runs beside the program. They are built with the tests, so that they stay whole.
add_executable(bench_search)
greenroom_sources(bench_search search.cpp ../quality/workloads.cpp)
target_include_directories(bench_search PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_search PRIVATE tools_simulate heap)
target_precompile_headers(bench_search REUSE_FROM common_headers)

add_executable(bench_crowd crowd.cpp)
target_link_libraries(bench_crowd PRIVATE greenroom::client node_auth heap)
