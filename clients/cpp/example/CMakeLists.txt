# All that a game needs to use the installed client.
cmake_minimum_required(VERSION 3.25)
project(find_match LANGUAGES CXX)

if(NOT TARGET greenroom::client)
  find_package(greenroom REQUIRED)
endif()

add_executable(find_match find_match.cpp)
target_link_libraries(find_match PRIVATE greenroom::client)
