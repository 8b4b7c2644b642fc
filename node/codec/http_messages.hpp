#pragma once

#include <string>
#include <string_view>

namespace greenroom {

/// The parts of a request that the API looks at. A header that is absent is empty.
struct http_request {
  std::string_view method;
  std::string_view target;  ///< The path and the query, still percent-encoded.
  std::string_view body;
  std::string_view host;
  std::string_view origin;
  std::string_view fetch_site;  ///< Sec-Fetch-Site
  std::string_view authorization;
  std::string forwarded_for;  ///< Every line of X-Forwarded-For, joined by commas.
};

struct http_response {
  unsigned status = 0;
  std::string body;
  std::string headers;  ///< Beyond those that describe the body. Each line ends in CRLF.
  std::string_view content_type = "application/json";  ///< Lives as long as the program.
};

}  // namespace greenroom
