greenroom_library(node_system node/system USES core CURL::libcurl)
greenroom_library(node_config node/config USES node_system absl::time PkgConfig::toml)
greenroom_library(node_dashboard node/dashboard)
greenroom_embed(node_dashboard node/dashboard/pages.hpp page_files
  node/dashboard/web/* node/api/openapi.json)
greenroom_library(node_metrics node/metrics USES actors prometheus-cpp-core)
greenroom_library(node_api node/api
  USES actors node_config node_dashboard node_metrics Boost::headers OpenSSL::Crypto
  PkgConfig::sodium)
greenroom_library(node_journal node/journal USES actors node_system SQLite::SQLite3)
greenroom_library(node_backup node/backup USES node_journal)
greenroom_library(node_net node/net USES node_api OpenSSL::SSL)
greenroom_library(node_allocators node/allocators USES node_api)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
greenroom_library(examples examples USES greenroom::client PkgConfig::httplib)
greenroom_library(node_local node/local USES node_system)
greenroom_library(node_offline node/offline USES node_api node_config)
greenroom_library(node_client node/client USES greenroom::client node_api node_offline)
greenroom_library(node_commands node/commands
  USES examples node_allocators node_backup node_client node_local node_net)

target_compile_definitions(node_commands PRIVATE GREENROOM_VERSION="${PROJECT_VERSION}")

add_executable(greenroom main.cpp)
target_link_libraries(greenroom PRIVATE node_commands heap)
