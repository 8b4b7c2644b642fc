#include "tools/local/reserved_port.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace greenroom {

reserved_port::reserved_port() : socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  if (setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) {
    const int cause = errno;
    close(socket_);
    throw std::system_error{cause, std::generic_category(), "cannot reserve a port on loopback"};
  }
  number_ = ntohs(address.sin_port);
}

reserved_port::~reserved_port() {
  close(socket_);
}

}  // namespace greenroom
