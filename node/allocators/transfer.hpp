#pragma once

#include <array>
#include <memory>

#include <curl/curl.h>

#include "node/allocators/call_pool.hpp"

namespace greenroom {

/// One call as libcurl holds it.
class transfer {
public:
  transfer(pooled_call call, duration timeout);
  transfer(const transfer&) = delete;
  transfer& operator=(const transfer&) = delete;
  ~transfer() = default;

  [[nodiscard]] CURL* handle() const { return curl_.get(); }

  /// Call it once, when libcurl reports the end.
  [[nodiscard]] call_outcome outcome(CURLcode result);

private:
  static int before_request(void* self, char*, char*, int, int);
  static std::size_t take_header(char* data, std::size_t one, std::size_t size, void* self);
  static std::size_t take_body(char* data, std::size_t one, std::size_t size, void* self);

  pooled_call call_;
  int requests_ = 0;
  std::size_t reply_bytes_ = 0;
  std::string body_;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace greenroom
