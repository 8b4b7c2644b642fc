#include "node/system/http_transfer.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

namespace greenroom {
namespace {

bool names_loopback(const std::string& url) {
  const std::string host = absl::AsciiStrToLower(parse_http_url(url).value_or(http_url{}).host);
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "[::1]" || host == "localhost" || host.ends_with(".localhost");
}

}  // namespace

transfer::transfer(CURL* curl, http_call call) : curl_{curl}, call_{std::move(call)} {
  // Without the empty "Expect", curl spends a round trip asking leave to send a large body.
  call_.headers.emplace_back("Expect:");
  const auto is_type = [](const std::string& header) {
    return absl::StartsWithIgnoreCase(header, "Content-Type:");
  };
  if (std::ranges::none_of(call_.headers, is_type)) {
    call_.headers.emplace_back("Content-Type: application/json");
  }
  for (const std::string& header : call_.headers) {
    headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
  }

  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl_, option, value); };
  set(CURLOPT_URL, call_.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_USERAGENT, "greenroom");
  set(CURLOPT_NOSIGNAL, 1L);
  // Otherwise a name lookup is waited for to its end, however short the timeout.
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(call_.timeout.count()));
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_CUSTOMREQUEST, call_.method.c_str());
  if (call_.method == "POST" || !call_.body.empty()) {
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(call_.body.size()));
    set(CURLOPT_POSTFIELDS, call_.body.data());
  }
  set(CURLOPT_PREREQFUNCTION, before_request);
  set(CURLOPT_PREREQDATA, this);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_ERRORBUFFER, cause_.data());
  if (!call_.may_use_proxy || names_loopback(call_.url)) set(CURLOPT_PROXY, "");
  if (!call_.tls.ca.empty()) {
    set(CURLOPT_CAINFO, call_.tls.ca.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!call_.tls.certificate.empty()) set(CURLOPT_SSLCERT, call_.tls.certificate.c_str());
  if (!call_.tls.key.empty()) set(CURLOPT_SSLKEY, call_.tls.key.c_str());
}

/// When a reused connection closes without a reply, curl sends the request again by itself. That
/// could allocate a second server without anybody hearing of the first.
int transfer::before_request(void* self, char* /*to*/, char* /*from*/, int /*to_port*/,
                             int /*from_port*/) {
  transfer& open = *static_cast<transfer*>(self);
  return ++open.requests_ > 1 && open.call_.is_sent_once ? CURL_PREREQFUNC_ABORT
                                                         : CURL_PREREQFUNC_OK;
}

std::size_t transfer::take_header(char* /*data*/, std::size_t /*one*/, std::size_t size,
                                  void* self) {
  transfer& open = *static_cast<transfer*>(self);
  open.reply_bytes_ += size;
  return open.reply_bytes_ > open.call_.most_reply_bytes ? CURL_WRITEFUNC_ERROR : size;
}

std::size_t transfer::take_body(char* data, std::size_t one, std::size_t size, void* self) {
  const std::size_t taken = take_header(data, one, size, self);
  if (taken == size) static_cast<transfer*>(self)->body_.append(data, size);
  return taken;
}

call_outcome transfer::outcome(CURLcode result) {
  using enum call_outcome::ending;
  long code = 0;
  curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &code);
  const auto status = static_cast<int>(code);
  curl_off_t wait = 0;
  curl_easy_getinfo(curl_, CURLINFO_RETRY_AFTER, &wait);
  if (result == CURLE_OK)
    return {replied, status, std::move(body_), "", std::chrono::seconds{wait}};

  const std::string cause = cause_.front() != '\0' ? cause_.data() : curl_easy_strerror(result);
  if (requests_ == 0) return {.is = unsent, .cause = cause};
  if (requests_ > 1 && call_.is_sent_once) return {.is = lost, .cause = "the connection closed"};
  if (reply_bytes_ > call_.most_reply_bytes) {
    return {too_large, status, "", fmt::format("it is over {} bytes", call_.most_reply_bytes)};
  }
  if (result == CURLE_OPERATION_TIMEDOUT && status != 0) return {endless, status, "", cause};
  const bool is_nonsense =
      result == CURLE_UNSUPPORTED_PROTOCOL || result == CURLE_WEIRD_SERVER_REPLY;
  return {is_nonsense ? not_http : lost, status, "", cause};
}

}  // namespace greenroom
