#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include <greenroom/objects.hpp>

namespace greenroom::client {

struct asio_state;

/// The inside of a `loop`: it runs the sockets, the alarms and the user's handlers.
class reactor {
public:
  reactor();
  ~reactor();

  /// See `loop::poll`.
  void run(duration longest);

  /// Calls a user's handler, if there is one. What it throws is kept for the end of `run`.
  template <class Handler, class... Arguments>
  void invoke(const Handler& given, const Arguments&... arguments) {
    try {
      if (given) given(arguments...);
    } catch (...) {
      if (!thrown_) thrown_ = std::current_exception();
    }
  }

  /// Destroys something as soon as no handler can be using it.
  void retire(std::shared_ptr<void> unwanted);

  [[nodiscard]] asio_state& asio() { return *asio_; }

private:
  std::unique_ptr<asio_state> asio_;
  std::vector<std::shared_ptr<void>> retired_;
  std::exception_ptr thrown_;
  bool running_ = false;
};

/// Calls one function from `reactor::run`, when asked to. It may also ring early.
class alarm {
public:
  alarm(reactor& driver, std::function<void()> ring);
  alarm(const alarm&) = delete;
  alarm& operator=(const alarm&) = delete;
  ~alarm();

  /// After the handlers that are due already. It costs no system call.
  void ring_soon();
  /// Costs nothing if it is set for an earlier time.
  void ring_by(clock::time_point time);
  /// It never rings again.
  void silence();

private:
  struct bell;
  std::shared_ptr<bell> bell_;
};

}  // namespace greenroom::client
