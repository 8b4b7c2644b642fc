#include "node/dashboard/pages.hpp"

#include <string>

namespace greenroom {
namespace {

std::map<std::string, page, std::less<>> pages_by_path() {
  const std::map<std::string_view, std::string_view> content_types{
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".svg", "image/svg+xml"}};
  std::map<std::string, page, std::less<>> pages;
  for (const auto& [name, text] : page_files()) {
    const auto type = content_types.find(name.substr(std::min(name.rfind('.'), name.size())));
    if (type == content_types.end()) continue;
    pages[name == "index.html" ? "/" : "/dashboard/" + std::string{name}] = {type->second, text};
  }
  pages[std::string{description_path}] = {"application/json", page_files().at("openapi.json")};
  return pages;
}

}  // namespace

const page* find_page(std::string_view path) {
  static const auto pages = pages_by_path();
  const auto found = pages.find(path);
  return found == pages.end() ? nullptr : &found->second;
}

}  // namespace greenroom
