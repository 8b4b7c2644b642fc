#include "node/system/http_client.hpp"

#include <utility>

#include "node/system/http_transfer.hpp"

namespace greenroom {

http_client::http_client(tls_files tls)
    : tls_{std::move(tls)}, curl_{curl_easy_init(), curl_easy_cleanup} {}

http_reply http_client::send(http_call call) {
  call.tls = tls_;
  transfer sent{curl_.get(), std::move(call)};
  call_outcome got = sent.outcome(curl_easy_perform(curl_.get()));
  if (got.is != call_outcome::ending::replied) {
    throw http_error{got.cause, got.is != call_outcome::ending::unsent};
  }
  return {got.status, std::move(got.body), got.retry_after};
}

std::optional<http_url> parse_http_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed{curl_url(), curl_url_cleanup};
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const auto part = [&](CURLUPart which) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, 0);
    const std::unique_ptr<char, decltype(&curl_free)> owner{text, curl_free};
    return std::string{text != nullptr ? text : ""};
  };
  http_url parts{.scheme = part(CURLUPART_SCHEME), .host = part(CURLUPART_HOST)};
  if (parts.scheme != "http" && parts.scheme != "https") return std::nullopt;
  const std::string port = part(CURLUPART_PORT);
  parts.origin = parts.scheme + "://" + parts.host + (port.empty() ? "" : ":" + port);
  return parts;
}

std::string escape_for_url(std::string_view text) {
  if (text.empty()) return {};  // curl would take a length of zero for "measure it".
  const std::unique_ptr<char, decltype(&curl_free)> escaped{
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free};
  return escaped.get();
}

}  // namespace greenroom
