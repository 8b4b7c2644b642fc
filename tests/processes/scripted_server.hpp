#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <string>
#include <thread>

#include "messages/time.hpp"
#include "tools/local/reserved_port.hpp"

namespace greenroom {

/// One request to a `scripted_server`, and the ways to answer it, good and bad.
class scripted_call {
public:
  explicit scripted_call(int socket) : socket_{socket} {}

  std::string target;
  std::map<std::string, std::string> headers;  ///< By their names in lower case.
  std::string body;

  void reply(int status, std::string_view content = "{}");
  /// Any bytes at all. False once the caller has gone.
  bool send(std::string_view bytes) const;
  /// Lets time pass. False as soon as the caller has gone, or the server stops.
  bool stall(duration length) const;

private:
  friend class scripted_server;
  [[nodiscard]] bool read();

  int socket_;
  bool replied_ = false;
};

/// HTTP on loopback, with a thread for each connection. A connection stays open after `reply`, and
/// is closed if the script returns without one.
class scripted_server {
public:
  explicit scripted_server(std::function<void(scripted_call&)> script);
  scripted_server(const scripted_server&) = delete;
  scripted_server& operator=(const scripted_server&) = delete;
  ~scripted_server();

  [[nodiscard]] std::string address() const { return port_.address(); }
  [[nodiscard]] std::string url() const { return "http://" + address() + "/allocate"; }

private:
  struct connection {
    int socket = 0;
    std::atomic<bool> has_ended = false;
    std::thread thread;
  };

  void accept_all();
  void serve(connection& open) const;

  std::function<void(scripted_call&)> script_;
  reserved_port port_;
  int listener_;
  std::thread acceptor_;
};

}  // namespace greenroom
