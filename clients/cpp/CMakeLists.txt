# The client uses none of the server's code, so this folder also builds by itself, or inside a
# game's build. Boost, msgpack and nlohmann/json are headers that only its sources see.
cmake_minimum_required(VERSION 3.25)
project(greenroom_client LANGUAGES CXX)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_package(Boost 1.74 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Threads REQUIRED)
find_path(GREENROOM_MSGPACK_HEADERS msgpack.hpp REQUIRED)
find_path(GREENROOM_JSON_HEADERS nlohmann/json.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(greenroom_client STATIC)
if(COMMAND greenroom_sources)
  # Beast would use up the inlining that the compiler allows one unit.
  set(with_asio ${sources})
  list(FILTER with_asio INCLUDE REGEX "/(reactor|wire)\\.cpp$")
  list(REMOVE_ITEM sources ${with_asio})
  greenroom_sources(greenroom_client ${sources})
  target_sources(greenroom_client PRIVATE ${with_asio})
else()
  target_sources(greenroom_client PRIVATE ${sources})
endif()
add_library(greenroom::client ALIAS greenroom_client)
set_target_properties(greenroom_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
target_compile_features(greenroom_client PUBLIC cxx_std_20)
target_compile_definitions(greenroom_client PRIVATE MSGPACK_NO_BOOST)
target_compile_options(greenroom_client PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_include_directories(greenroom_client
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${Boost_INCLUDE_DIRS} ${GREENROOM_MSGPACK_HEADERS} ${GREENROOM_JSON_HEADERS})
target_link_libraries(greenroom_client PRIVATE OpenSSL::SSL Threads::Threads)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/greenroom")
install(TARGETS greenroom_client EXPORT greenroom_targets
  ARCHIVE COMPONENT client INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/greenroom TYPE INCLUDE COMPONENT client)
install(EXPORT greenroom_targets NAMESPACE greenroom:: FILE greenroom-targets.cmake
  DESTINATION "${package_folder}" COMPONENT client)
install(FILES greenroom-config.cmake DESTINATION "${package_folder}" COMPONENT client)
if(greenroom_VERSION)
  write_basic_package_version_file(greenroom-config-version.cmake
    VERSION ${greenroom_VERSION} COMPATIBILITY SameMinorVersion)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/greenroom-config-version.cmake"
    DESTINATION "${package_folder}" COMPONENT client)
endif()

add_subdirectory(example)
