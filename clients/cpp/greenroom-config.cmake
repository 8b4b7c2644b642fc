# Read by find_package(greenroom). It defines the target greenroom::client.
include(CMakeFindDependencyMacro)
find_dependency(OpenSSL)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/greenroom-targets.cmake")
