pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
greenroom_library(examples examples USES greenroom::client PkgConfig::httplib)

greenroom_library(tools_terminal tools/terminal USES node_system)
greenroom_library(tools_local tools/local USES node_journal)
greenroom_library(tools_backup tools/backup USES node_journal)
greenroom_library(tools_simulate tools/simulate USES node_views tools_terminal)
find_package(RapidJSON REQUIRED)
greenroom_library(tools_flexmatch tools/flexmatch USES node_config)
greenroom_library(tools_load tools/load USES greenroom::client tools_simulate)
greenroom_library(tools_demo tools/demo USES tools_load tools_local)
greenroom_library(tools_cli tools/cli USES examples node_server tools_backup tools_demo
  tools_flexmatch)
target_compile_definitions(tools_cli PRIVATE GREENROOM_VERSION="${PROJECT_VERSION}")

add_executable(greenroom main.cpp)
target_link_libraries(greenroom PRIVATE tools_cli heap)
