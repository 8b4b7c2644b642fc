#include "messages/envelope.hpp"

#include <memory>
#include <tuple>

#include <fmt/format.h>
#include <xxhash.h>
#include <zstd.h>

#include "messages/codec.hpp"

namespace greenroom {
namespace {

constexpr int compression_level = 1;

/// Every format starts with its number, whatever follows.
using envelope_start = std::tuple<format_number>;

struct envelope {
  format_number format = 0;
  std::uint64_t sum = 0;
  msgpack::type::raw_ref frame;
  GREENROOM_FIELDS(format, sum, frame)
};

}  // namespace

std::uint64_t checksum(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string seal(std::string_view content, format_number format) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx};
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  frame.resize(ZSTD_compressCCtx(context.get(), frame.data(), frame.size(), content.data(),
                                 content.size(), compression_level));
  return encode(
      envelope{format, checksum(frame), {frame.data(), static_cast<std::uint32_t>(frame.size())}});
}

std::string unseal(std::string_view sealed, std::string_view what, format_number newest) {
  const auto damaged = [&](std::string_view how) {
    return unreadable_data{fmt::format("{} is damaged: {}", what, how)};
  };
  envelope opened;
  try {
    if (const auto [format] = decode<envelope_start>(sealed); format > newest) {
      throw unreadable_data{
          fmt::format("{} has format {}, from a newer Greenroom; this one reads up to format {}",
                      what, format, newest)};
    }
    opened = decode<envelope>(sealed);
  } catch (const decode_error& error) {
    throw damaged(error.what());
  }
  const std::string_view frame{opened.frame.ptr, opened.frame.size};
  if (opened.format == 0) throw damaged("it has no format version");
  if (checksum(frame) != opened.sum) throw damaged("its checksum does not match");

  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) throw damaged("it is not compressed with zstd");
  std::string content(size, '\0');
  if (ZSTD_decompress(content.data(), size, frame.data(), frame.size()) != size) {
    throw damaged("it does not decompress");
  }
  return content;
}

}  // namespace greenroom
