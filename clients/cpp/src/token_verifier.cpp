#include "token_verifier.hpp"

#include <algorithm>
#include <utility>

namespace greenroom::client {
namespace {

/// So that made-up key ids cannot flood the nodes.
constexpr std::chrono::seconds between_fetches{1};
constexpr std::chrono::seconds longest_fetch{3};
/// So that a key which the cluster has dropped is not trusted for good.
constexpr std::chrono::minutes keys_go_stale{5};

}  // namespace

token_verifier::token_verifier(reactor& driver, const options& chosen)
    : driver_{driver},
      patience_{chosen.patience},
      nodes_{driver, chosen},
      alarm_{driver, [this] { tend(); }} {}

void token_verifier::verify(std::string token, std::string match_id, handler<join_claims> done) {
  questions_.push_back({std::move(token), std::move(match_id), std::move(done), clock::now()});
  alarm_.ring_soon();
}

void token_verifier::close() {
  closed_ = true;
  alarm_.silence();
  wire_.reset();
}

void token_verifier::tend() {
  const clock::time_point now = clock::now();
  if (wire_ && now >= dialled_ + longest_fetch) fetched({"no reply in time"});
  if (!questions_.empty() && keys_as_of_ < now - keys_go_stale) wants_keys_ = true;

  for (question& open : std::exchange(questions_, {})) {
    if (const auto verdict = answer(open, now)) {
      driver_.invoke(open.done, *verdict);
      if (closed_) return;
    } else {
      wants_keys_ = true;
      alarm_.ring_by(open.asked + patience_);
      questions_.push_back(std::move(open));
    }
  }

  if (wants_keys_ && !wire_) {
    const clock::time_point due = std::max(nodes_.resumes(), keys_as_of_ + between_fetches);
    now >= due ? fetch(now) : alarm_.ring_by(due);
  }
  if (wire_) alarm_.ring_by(dialled_ + longest_fetch);
}

std::optional<reply<join_claims>> token_verifier::answer(const question& open,
                                                         clock::time_point now) const {
  // A key that is new to us may have come with a new secret, so only a later list can refute it.
  const std::string key_id = key_id_of(open.token);
  if (key_id.empty() || keys_.contains(key_id) || keys_as_of_ >= open.asked) {
    auto read = read_join_token(open.token, keys_, std::chrono::system_clock::now());
    if (!read || read->match_id == open.match_id) return read;
    return reply<join_claims>{
        .error = {std::string{error::bad_join_token}, "it is for another match"}};
  }
  if (now < open.asked + patience_) return std::nullopt;
  return reply<join_claims>{
      .error = {std::string{error::unreachable}, "no keys from " + nodes_.troubles()}};
}

void token_verifier::fetch(clock::time_point now) {
  dialled_ = now;
  wire::plan plan = nodes_.plan_for("/v1/keys");
  plan.ended = [this](const wire_end& end) { fetched(end); };
  wire_.emplace(driver_, std::move(plan));
}

void token_verifier::fetched(const wire_end& end) {
  wire_.reset();
  alarm_.ring_soon();
  if (std::optional<public_keys> list = read_public_keys(end.body)) {
    keys_ = std::move(*list);
    keys_as_of_ = dialled_;
    nodes_.start_afresh();
    wants_keys_ = false;
    return;
  }
  const clock::time_point now = clock::now();
  nodes_.note(end.cause, now, end.retry_after.value_or(duration{}));
  nodes_.move_on(now);
  if (nodes_.has_tried_all()) wants_keys_ = false;
}

}  // namespace greenroom::client
