#include "tools/backup/backup_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <system_error>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "actors/cluster/stored_ledger.hpp"
#include "messages/codec.hpp"
#include "messages/envelope.hpp"
#include "node/system/input_error.hpp"

namespace greenroom {
namespace {

constexpr std::string_view backup_mark = "Greenroom backup ";
constexpr std::uint64_t backup_layout = 1;

struct backup_body {
  std::int64_t made_at = 0;
  std::vector<shared_bytes> parts;
  GREENROOM_FIELDS(made_at, parts)
};

/// Reads no further than a backup's first line could go.
std::string first_line_of(std::istream& in) {
  std::array<char, 128> line{};
  in.getline(line.data(), line.size());
  return line.data();
}

void require_written(bool succeeded, const std::filesystem::path& file) {
  if (succeeded) return;
  throw std::system_error{errno, std::generic_category(), "cannot write " + file.string()};
}

void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& file) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    require_written(written > 0, file);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return std::filesystem::absolute(file).parent_path();
}

std::string read_checked_body(const std::filesystem::path& file) {
  const auto refusal = [&](std::string_view why) {
    return input_error{fmt::format("{} {}", file.string(), why)};
  };
  std::ifstream in{file, std::ios::binary};
  if (!in) throw refusal(fmt::format("cannot be read: {}", std::strerror(errno)));
  const std::string line = first_line_of(in);
  if (in.eof() && (line.starts_with(backup_mark) || backup_mark.starts_with(line))) {
    throw refusal("is truncated: it ends within its first line");
  }
  if (!line.starts_with(backup_mark)) throw refusal("is not a Greenroom backup");

  const std::vector<std::string> words = absl::StrSplit(line.substr(backup_mark.size()), ' ');
  std::uint64_t layout = 0;
  std::uint64_t size = 0;
  if (absl::SimpleAtoi(words[0], &layout) && layout > backup_layout) {
    throw refusal(
        fmt::format("has layout {}, from a newer Greenroom; this one reads up to layout {}", layout,
                    backup_layout));
  }
  if (!in || layout == 0 || words.size() != 3 || !absl::SimpleAtoi(words[1], &size)) {
    throw refusal("is damaged: its first line makes no sense");
  }
  std::string body{std::istreambuf_iterator<char>{in}, {}};
  if (body.size() < size) {
    throw refusal(fmt::format("is truncated: it has {} of its {} bytes", body.size(), size));
  }
  if (body.size() > size || words[2] != fmt::to_string(checksum(body))) {
    throw refusal("is damaged: its checksum does not match");
  }
  return body;
}

}  // namespace

void check_backup_target(const std::filesystem::path& file) {
  if (!std::filesystem::is_directory(folder_of(file))) {
    throw input_error{fmt::format("the folder {} does not exist", folder_of(file).string())};
  }
  if (!std::filesystem::exists(file)) return;
  if (std::filesystem::is_regular_file(file)) {
    std::ifstream in{file, std::ios::binary};
    if (std::filesystem::is_empty(file) || first_line_of(in).starts_with(backup_mark)) return;
  }
  throw input_error{
      fmt::format("{} is not a Greenroom backup, and was left as it is", file.string())};
}

void write_backup(const std::filesystem::path& file, const backup& content) {
  backup_body body{.made_at = content.made_at.time_since_epoch().count()};
  seal_snapshot(content.state, [&](const std::string& sealed) { body.parts.emplace_back(sealed); });
  const std::string bytes = encode(std::exchange(body, {}));

  std::string draft = file.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  require_written(descriptor >= 0, file);
  const absl::Cleanup tidy = [&] {
    close(descriptor);
    unlink(draft.c_str());
  };
  write_all(descriptor,
            fmt::format("{}{} {} {}\n", backup_mark, backup_layout, bytes.size(), checksum(bytes)),
            file);
  write_all(descriptor, bytes, file);
  require_written(fsync(descriptor) == 0, file);
  if (fingerprint_of(read_backup(draft).state) != fingerprint_of(content.state)) {
    throw std::runtime_error{fmt::format("{} did not read back as it was written", file.string())};
  }

  std::filesystem::rename(draft, file);
  const int folder = open(folder_of(file).c_str(), O_RDONLY | O_DIRECTORY);
  const absl::Cleanup close_folder = [folder] { close(folder); };
  require_written(fsync(folder) == 0, file);
}

backup read_backup(const std::filesystem::path& file) {
  const std::string name = file.string();
  try {
    const auto body = decode<backup_body>(read_checked_body(file));
    std::string content;
    for (const shared_bytes& part : body.parts) content += unseal(part.view(), name);
    return {std::chrono::sys_seconds{std::chrono::seconds{body.made_at}},
            open_snapshot(content, name)};
  } catch (const decode_error& error) {
    throw input_error{fmt::format("{} is damaged: {}", name, error.what())};
  } catch (const unreadable_data& error) {
    throw input_error{error.what()};
  }
}

std::uint64_t fingerprint_of(const ledger_state& state) {
  constexpr std::size_t any_size = std::size_t{1} << 20;
  std::string sums;
  encode_snapshot(state, any_size, [&](std::string_view part) { encode_to(sums, checksum(part)); });
  return checksum(sums);
}

}  // namespace greenroom
