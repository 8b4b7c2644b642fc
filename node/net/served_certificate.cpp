#include "node/net/served_certificate.hpp"

#include <utility>

#include <spdlog/spdlog.h>

#include "node/system/input_error.hpp"

namespace greenroom {

served_certificate::served_certificate(certificate_files files)
    : files_{std::move(files)},
      loaded_{current_stamp()},
      context_{tls_context::for_server(files_.chain, files_.key)} {}

void served_certificate::refresh() {
  const stamp found = current_stamp();
  if (found == loaded_) return;
  try {
    context_ = tls_context::for_server(files_.chain, files_.key);
    loaded_ = found;
    trouble_.clear();
    spdlog::info("Serving the new certificate in {}", files_.chain);
  } catch (const input_error& error) {
    if (std::exchange(trouble_, error.what()) == error.what()) return;
    spdlog::warn("Keeping the old certificate: {}", trouble_);
  }
}

served_certificate::stamp served_certificate::current_stamp() const {
  const auto of = [](const std::string& path) {
    std::error_code missing;
    return std::pair{std::filesystem::last_write_time(path, missing),
                     std::filesystem::file_size(path, missing)};
  };
  return {of(files_.chain), of(files_.key)};
}

}  // namespace greenroom
