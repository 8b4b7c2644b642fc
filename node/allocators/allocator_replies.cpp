#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "node/allocators/protocols.hpp"
#include "node/codec/encoding.hpp"

namespace greenroom {
namespace {

using verdict = allocation::verdict;

allocation read_allocated(const std::string& body, game_server (*read_server)(const record&)) {
  document_parser parser;
  msgpack::object parsed;
  try {
    parsed = parser.parse(body, encoding::json);
  } catch (const request_error& error) {
    // The parser's own words quote the reply, which might repeat the URL or a token.
    return {.is = verdict::garbled,
            .cause = error.kind.status == errors::invalid_request.status
                         ? "the reply is not valid JSON"
                         : "the reply is too deeply nested, or has too many entries"};
  }
  try {
    return {verdict::allocated, read_server(record{field{parsed}})};
  } catch (const request_error& error) {
    return {.is = verdict::garbled,
            .cause = fmt::format("the reply is no server: {}", error.what())};
  }
}

}  // namespace

allocation judge_reply(const call_outcome& reply, game_server (*read_server)(const record&)) {
  const auto because = [&](verdict is, std::string_view what) {
    return allocation{.is = is, .cause = fmt::format("{}: {}", what, reply.cause)};
  };
  const std::string answered = fmt::format("it answered {}", reply.status);
  // A gateway says these when the allocator behind it has not answered.
  if (reply.status == 502 || reply.status == 504) return {verdict::unanswered, {}, answered};
  if (reply.status >= 400) return {verdict::failed, {}, answered};
  if (reply.status >= 300) return {verdict::failed, {}, answered + ", and no redirect is followed"};

  using enum call_outcome::ending;
  switch (reply.is) {
    case unsent:
      return because(verdict::failed, "it cannot be reached");
    case lost:
      return because(verdict::unanswered, "no whole reply came");
    case too_large:
      return because(verdict::garbled, "the reply is too large");
    case endless:
      return because(verdict::garbled, "the reply did not end");
    case not_http:
      return because(verdict::garbled, "the reply is not HTTP");
    case replied:
      break;
  }
  if (reply.status == 200 || reply.status == 201) return read_allocated(reply.body, read_server);
  return {verdict::garbled, {}, answered + ", not 200 with a server"};
}

std::string read_server_host(const field& host) {
  const std::string_view text = host.text(longest_server_name);
  if (text.empty() || !std::ranges::all_of(text, absl::ascii_isgraph)) {
    host.refuse("must be a host's name or address");
  }
  return std::string{text};
}

std::uint16_t read_server_port(const field& port) {
  const std::uint32_t number = port.whole_number();
  if (number == 0 || number > UINT16_MAX) port.refuse("must be from 1 to 65535");
  return static_cast<std::uint16_t>(number);
}

}  // namespace greenroom
