#include "reactor.hpp"

#include <stdexcept>

#include "asio_state.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace greenroom::client {

reactor::reactor() : asio_{std::make_unique<asio_state>()} {}

reactor::~reactor() = default;

void reactor::run(duration longest) {
  if (std::exchange(running_, true)) throw std::logic_error{"a handler may not call poll"};
  try {
    boost::asio::io_context& io = asio_->io;
    if (io.poll() == 0 && longest > duration{} && io.run_one_for(longest) > 0) io.poll();
  } catch (...) {
    thrown_ = std::current_exception();
  }
  running_ = false;
  retired_.clear();
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void reactor::retire(std::shared_ptr<void> unwanted) {
  if (running_) retired_.push_back(std::move(unwanted));
}

struct alarm::bell {
  bell(boost::asio::io_context& context, std::function<void()> given)
      : io{context}, timer{context}, ring{std::move(given)} {}

  boost::asio::io_context& io;
  boost::asio::steady_timer timer;
  std::function<void()> ring;
  clock::time_point set_for = clock::time_point::max();
  bool posted = false;
  bool silenced = false;
};

alarm::alarm(reactor& driver, std::function<void()> ring)
    : bell_{std::make_shared<bell>(driver.asio().io, std::move(ring))} {}

alarm::~alarm() {
  silence();
}

void alarm::ring_soon() {
  if (std::exchange(bell_->posted, true)) return;
  boost::asio::post(bell_->io, [rung = bell_] {
    rung->posted = false;
    if (!rung->silenced) rung->ring();
  });
}

void alarm::ring_by(clock::time_point time) {
  if (time >= bell_->set_for) return;
  bell_->set_for = time;
  bell_->timer.expires_at(time);
  bell_->timer.async_wait([weak = std::weak_ptr{bell_}](boost::system::error_code cancelled) {
    const std::shared_ptr<bell> rung = weak.lock();
    if (cancelled || !rung || rung->silenced) return;
    rung->set_for = clock::time_point::max();
    rung->ring();
  });
}

void alarm::silence() {
  bell_->silenced = true;
}

}  // namespace greenroom::client
