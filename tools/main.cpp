#include "tools/cli/command_line.hpp"

int main(int argc, char** argv) {
  return greenroom::run_command_line(argc, argv);
}
