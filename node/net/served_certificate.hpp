#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "node/net/tls_context.hpp"

namespace greenroom {

/// Paths of PEM files.
struct certificate_files {
  std::string chain;
  std::string key;
};

/// The certificate that a server shows, which follows its files.
class served_certificate {
public:
  /// Throws `input_error`.
  explicit served_certificate(certificate_files files);

  /// Loads the files if they have changed. While they are unfit, as between the writing of one and
  /// of the other, the last good pair stays in use.
  void refresh();

  [[nodiscard]] const tls_context& context() const { return context_; }

private:
  using stamp = std::array<std::pair<std::filesystem::file_time_type, std::uintmax_t>, 2>;

  [[nodiscard]] stamp current_stamp() const;

  certificate_files files_;
  stamp loaded_;
  tls_context context_;
  std::string trouble_;  ///< As last logged.
};

}  // namespace greenroom
