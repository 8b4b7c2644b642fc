#include "node/allocators/call_pool.hpp"

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "node/system/http_transfer.hpp"

namespace greenroom {

class call_pool::worker {
public:
  struct order {
    std::chrono::steady_clock::time_point deadline;
    std::function<http_call()> make;
    std::function<void(call_outcome)> finish;
  };

  worker() {
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, most_kept_connections);
    thread_ = std::jthread{[this](const std::stop_token& stopping) { run(stopping); }};
  }

  void add(order next) {
    {
      const std::scoped_lock held{mutex_};
      orders_.push_back(std::move(next));
    }
    curl_multi_wakeup(multi_.get());
  }

  void stop() {
    thread_ = {};
    const std::scoped_lock held{mutex_};
    orders_.clear();
  }

private:
  static constexpr long most_kept_connections = 512;
  static constexpr int longest_poll_ms = 60'000;

  struct open_transfer {
    std::unique_ptr<CURL, void (*)(CURL*)> handle{curl_easy_init(), curl_easy_cleanup};
    std::unique_ptr<transfer> call;
    std::function<void(call_outcome)> finish;
  };

  void run(const std::stop_token& stopping) {
    const std::stop_callback wake{stopping, [&] { curl_multi_wakeup(multi_.get()); }};
    while (!stopping.stop_requested()) {
      begin_orders();
      int running = 0;
      curl_multi_perform(multi_.get(), &running);
      finish_ended();
      curl_multi_poll(multi_.get(), nullptr, 0, longest_poll_ms, nullptr);
    }
    for (const auto& [handle, open] : open_) curl_multi_remove_handle(multi_.get(), handle);
    open_.clear();
  }

  void begin_orders() {
    std::unique_lock held{mutex_};
    std::vector<order> taken = std::exchange(orders_, {});
    held.unlock();
    for (order& next : taken) {
      const auto left =
          std::chrono::ceil<duration>(next.deadline - std::chrono::steady_clock::now());
      http_call call = next.make();
      call.method = "POST";
      call.timeout = std::max<duration>(left, 1ms);  // To curl, a timeout of zero is none.
      call.is_sent_once = call.may_use_proxy = true;
      open_transfer open{.finish = std::move(next.finish)};
      CURL* handle = open.handle.get();
      open.call = std::make_unique<transfer>(handle, std::move(call));
      if (const CURLMcode code = curl_multi_add_handle(multi_.get(), handle); code != CURLM_OK) {
        open.finish({.cause = curl_multi_strerror(code)});
        continue;
      }
      open_.emplace(handle, std::move(open));
    }
  }

  void finish_ended() {
    int more = 0;
    while (const CURLMsg* news = curl_multi_info_read(multi_.get(), &more)) {
      const auto ended = open_.extract(news->easy_handle);
      call_outcome outcome = ended.mapped().call->outcome(news->data.result);
      curl_multi_remove_handle(multi_.get(), ended.key());
      ended.mapped().finish(std::move(outcome));
    }
  }

  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_{curl_multi_init(), curl_multi_cleanup};
  absl::flat_hash_map<CURL*, open_transfer> open_;
  std::mutex mutex_;
  std::vector<order> orders_;
  std::jthread thread_;
};

call_pool::call_pool() : worker_{std::make_unique<worker>()} {}

call_pool::~call_pool() = default;

void call_pool::start(duration timeout, std::function<http_call()> make,
                      std::function<void(call_outcome)> finish) {
  worker_->add({std::chrono::steady_clock::now() + timeout, std::move(make), std::move(finish)});
}

void call_pool::stop() {
  worker_->stop();
}

}  // namespace greenroom
