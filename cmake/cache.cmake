# Compiles through ccache where there is one. Results are found by the content of the sources and by
# paths from the top of the tree, so every clone on a machine shares them.
find_program(GREENROOM_CCACHE ccache)
if(GREENROOM_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
    CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros "${GREENROOM_CCACHE}")
endif()
