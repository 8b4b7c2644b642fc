#pragma once

#include <array>
#include <memory>

#include <curl/curl.h>

#include "node/system/http_client.hpp"

namespace greenroom {

/// One call, set up on a handle of libcurl that outlives it.
class transfer {
public:
  transfer(CURL* curl, http_call call);
  transfer(const transfer&) = delete;
  transfer& operator=(const transfer&) = delete;
  ~transfer() { curl_easy_reset(curl_); }

  /// Call it once, when libcurl reports the end.
  [[nodiscard]] call_outcome outcome(CURLcode result);

private:
  static int before_request(void* self, char*, char*, int, int);
  static std::size_t take_header(char* data, std::size_t one, std::size_t size, void* self);
  static std::size_t take_body(char* data, std::size_t one, std::size_t size, void* self);

  CURL* curl_;
  http_call call_;
  int requests_ = 0;
  std::size_t reply_bytes_ = 0;
  std::string body_;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
};

}  // namespace greenroom
