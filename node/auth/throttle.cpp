#include "node/auth/throttle.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <absl/hash/hash.h>
#include <fmt/format.h>

#include "node/codec/limits.hpp"

namespace greenroom {
namespace {

enum class counted_as : std::uint8_t { player, server, address, stranger, guesser };

/// Abseil seeds its hash anew in each process, so nobody can choose a name that shares a bucket.
template <class Name>
std::size_t bucket_of(counted_as kind, const Name& name) {
  return absl::Hash<std::tuple<counted_as, const Name&>>{}({kind, name});
}

request_error too_often(const std::string& message, double wait) {
  request_error error{errors::rate_limited, message};
  error.retry_after = from_seconds(wait);
  return error;
}

}  // namespace

std::array<throttle::allowance, 2> throttle::allowances_of(const requester& who) const {
  if (who.is_studio()) return {};
  const ip_address address = subscriber_of(who.from.address);

  // Strangers have an allowance of their own, so that they cannot use up their neighbours'.
  if (!who.claims) {
    return {allowance{bucket_of(counted_as::stranger, address), rates_.per_address,
                      "an address without a valid token", "--address-rate"}};
  }
  if (!who.is_player()) {
    return {allowance{bucket_of(counted_as::server, who.claims->subject),
                      rates_.per_player * limits::server_as_players, "a match's server",
                      "--player-rate"}};
  }
  return {allowance{bucket_of(counted_as::player, who.claims->subject), rates_.per_player,
                    "a player", "--player-rate"},
          allowance{bucket_of(counted_as::address, address), rates_.per_address,
                    "the players at one address", "--address-rate"}};
}

throttle::allowance throttle::share_codes_of(const ip_address& address) const {
  return {.key = bucket_of(counted_as::guesser, subscriber_of(address)),
          .rate = rates_.per_address / limits::wrong_code_as_requests};
}

double throttle::seconds_now() const {
  return std::chrono::duration<double>{rates_.clock().time_since_epoch()}.count();
}

double& throttle::paid_off_at(const allowance& of, double now) {
  auto found = recent_.find(of.key);
  if (found == recent_.end()) {
    const auto earlier = older_.extract(of.key);
    const double was = earlier ? earlier.mapped() : now;
    if (recent_.size() == most_callers) older_ = std::exchange(recent_, {});
    found = recent_.emplace(of.key, was).first;
  }
  return found->second = std::max(found->second, now);
}

double throttle::wait_for(const allowance& of, double now) {
  if (of.rate == 0) return 0;
  // Half a request of slack keeps rounding from refusing the last one that fits.
  const double ahead = paid_off_at(of, now) - now;
  return ahead == 0 ? 0 : ahead + 0.5 / of.rate - to_seconds(limits::burst);
}

std::optional<request_error> throttle::refusal_for(const requester& who) {
  const std::scoped_lock held{mutex_};
  const double now = seconds_now();
  for (const allowance& each : allowances_of(who)) {
    if (const double wait = wait_for(each, now); wait > 0) {
      return too_often(
          fmt::format("{} may make {} requests a second, each KiB counting as one more ({})",
                      each.whose, each.rate, each.flag),
          wait);
    }
  }
  return std::nullopt;
}

void throttle::charge(const requester& who, std::size_t requests, std::size_t bytes) {
  const std::scoped_lock held{mutex_};
  const double now = seconds_now();
  const std::size_t cost = requests + bytes / limits::kibibyte;
  for (const allowance& each : allowances_of(who)) {
    if (each.rate > 0) paid_off_at(each, now) += static_cast<double>(cost) / each.rate;
  }
}

void throttle::admit(const requester& who, std::size_t bytes) {
  if (who.is_studio()) return;
  if (const auto refused = refusal_for(who)) throw request_error{*refused};
  charge(who, 1, bytes);
}

void throttle::admit_share_code(const ip_address& address) {
  const std::scoped_lock held{mutex_};
  const allowance codes = share_codes_of(address);
  if (const double wait = wait_for(codes, seconds_now()); wait > 0) {
    throw too_often(fmt::format("the players at one address may try {} wrong share codes a second "
                                "(--address-rate)",
                                codes.rate),
                    wait);
  }
  if (codes.rate > 0) paid_off_at(codes, seconds_now()) += 1 / codes.rate;
}

void throttle::forgive_share_code(const ip_address& address) {
  const std::scoped_lock held{mutex_};
  const allowance codes = share_codes_of(address);
  if (codes.rate > 0) paid_off_at(codes, seconds_now()) -= 1 / codes.rate;
}

}  // namespace greenroom
