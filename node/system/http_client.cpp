#include "node/system/http_client.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/match.h>
#include <curl/curl.h>

namespace greenroom {
namespace {

std::size_t collect_body(char* data, std::size_t /*one*/, std::size_t size, void* body) {
  static_cast<std::string*>(body)->append(data, size);
  return size;
}

auto header_list(const http_call& call) {
  // Without the empty "Expect", curl spends a round trip asking leave to send a large body.
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  for (const std::string& header : call.headers) list = curl_slist_append(list, header.c_str());
  const auto is_type = [](const std::string& header) {
    return absl::StartsWithIgnoreCase(header, "Content-Type:");
  };
  if (std::ranges::none_of(call.headers, is_type)) {
    list = curl_slist_append(list, "Content-Type: application/json");
  }
  return std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>{list, curl_slist_free_all};
}

}  // namespace

http_client::http_client(tls_files tls)
    : tls_{std::move(tls)}, curl_{curl_easy_init(), curl_easy_cleanup} {}

http_reply http_client::send(const http_call& call) {
  CURL* curl = curl_.get();
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl, option, value); };
  const auto headers = header_list(call);
  std::array<char, CURL_ERROR_SIZE> cause{};
  http_reply reply;

  curl_easy_reset(curl);
  set(CURLOPT_URL, call.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOSIGNAL, 1L);
  // Otherwise a name lookup is waited for to its end, however short the timeout.
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(call.timeout.count()));
  set(CURLOPT_CUSTOMREQUEST, call.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_WRITEFUNCTION, collect_body);
  set(CURLOPT_WRITEDATA, &reply.body);
  set(CURLOPT_ERRORBUFFER, cause.data());
  if (call.method == "POST" || !call.body.empty()) {
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(call.body.size()));
    set(CURLOPT_POSTFIELDS, call.body.data());
  }
  if (!tls_.ca.empty()) {
    set(CURLOPT_CAINFO, tls_.ca.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!tls_.certificate.empty()) set(CURLOPT_SSLCERT, tls_.certificate.c_str());
  if (!tls_.key.empty()) set(CURLOPT_SSLKEY, tls_.key.c_str());

  const CURLcode result = curl_easy_perform(curl);
  set(CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  const auto number = [&](CURLINFO what) {
    long value = 0;
    curl_easy_getinfo(curl, what, &value);
    return value;
  };
  if (result != CURLE_OK) {
    throw http_error{cause.front() != '\0' ? cause.data() : curl_easy_strerror(result),
                     number(CURLINFO_REQUEST_SIZE) > 0};
  }
  reply.status = static_cast<int>(number(CURLINFO_RESPONSE_CODE));
  reply.retry_after = std::chrono::seconds{number(CURLINFO_RETRY_AFTER)};
  return reply;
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
