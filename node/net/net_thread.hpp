#pragma once

#include <thread>

#include "node/net/asio.hpp"

#include <boost/asio/executor_work_guard.hpp>

namespace greenroom {

/// A thread that serves ports and connections.
class net_thread {
public:
  net_thread() = default;
  net_thread(const net_thread&) = delete;
  net_thread& operator=(const net_thread&) = delete;
  ~net_thread() { join(); }

  [[nodiscard]] asio::io_context& context() { return context_; }

  /// An exception that escapes on the thread ends the process.
  void start() {
    thread_ = std::thread{[this] {
      const auto until_joined = asio::make_work_guard(context_);
      context_.run();
    }};
  }

  /// Ends the thread. Work that was posted and has not run never will.
  void join() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
  }

private:
  asio::io_context context_{1};
  std::thread thread_;
};

}  // namespace greenroom
