#include "tests/chaos/harness/flaky_allocator.hpp"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace greenroom {
namespace {

constexpr duration slowest_allocation = 200ms;

/// Each is one call in twenty, and the rest succeed.
constexpr std::array<std::string_view, 10> call_fates{
    "failed",  "failed",  "failed", "no server", "no server",
    "garbled", "dropped", "silent", "starting",  "starting"};
constexpr std::size_t fates_in_all = 20;

}  // namespace

void flaky_allocator::answer(scripted_call& call) {
  wire_.pass(match_step::server_asked);
  std::unique_lock held{mutex_};
  const std::size_t drawn = random_() % fates_in_all;
  const std::string fate{drawn < call_fates.size() ? call_fates.at(drawn) : "given"};
  const duration delay{random_() % slowest_allocation.count()};
  const std::string id = fmt::format("server-{}", ++calls_);
  ++tally_[fate];
  if (fate != "failed" && fate != "no server") {
    allocated_[call.headers.at("idempotency-key")].insert(id);
  }
  held.unlock();

  call.stall(fate == "silent" ? 1h : delay);
  if (fate == "failed") call.reply(500);
  if (fate == "no server") call.reply(429);
  if (fate == "garbled") call.reply(200, R"({"host": )");
  if (fate == "starting") {
    call.reply(202);
    wire_.pass(match_step::server_starting);
  }
  if (fate == "given") {
    call.reply(200, nlohmann::json{{"id", id}, {"host", "192.0.2.7"}}.dump());
    wire_.pass(match_step::server_given);
  }
}

std::map<std::string, std::set<std::string>> flaky_allocator::allocated() {
  const std::scoped_lock held{mutex_};
  return allocated_;
}

std::map<std::string, std::size_t> flaky_allocator::tally() {
  const std::scoped_lock held{mutex_};
  return tally_;
}

}  // namespace greenroom
