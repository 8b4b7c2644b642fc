#pragma once

// The dashboard's files and the API's description, which are built into the binary. They hold no
// data, so they need no token.

#include <map>
#include <string_view>

namespace greenroom {

struct page {
  std::string_view content_type;
  std::string_view body;
};

inline constexpr std::string_view description_path = "/openapi.json";

/// For "/", "/dashboard/NAME" and the description. Null for any other path.
[[nodiscard]] const page* find_page(std::string_view path);

/// To be sent with every page. It may load and call its own node and nothing else, runs no inline
/// script or style, cannot turn a string into markup, and cannot be framed.
inline constexpr std::string_view page_headers =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n"
    "Referrer-Policy: no-referrer\r\n";

/// The files, by name. CMake writes its body.
[[nodiscard]] std::map<std::string_view, std::string_view> page_files();

}  // namespace greenroom
