#include "tests/sim/world/sim_history.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "actors/gateway/refusals.hpp"

namespace greenroom {

void sim_history_worker::post(job work) {
  if (!plugged_in_) return;
  const auto one_way = [&] {
    return time_.between(100us, time_.now() < weather_.slow_until ? 2s : 5ms);
  };
  const moment happens = std::max(time_.now(), busy_until_) + one_way();
  busy_until_ = happens + one_way();
  time_.at(happens, [this, work = std::move(work), returns = busy_until_] {
    if (plugged_in_ || time_.one_in(2)) time_.at(returns, work(*this));
  });
}

void sim_history_worker::pass_through() {
  if (time_.now() < std::max(store_.down_until, weather_.unreachable_until) ||
      (time_.now() < weather_.flaky_until && time_.one_in(4))) {
    throw std::runtime_error{"history is unreachable"};
  }
}

history_position sim_history_worker::position() {
  pass_through();
  return store_.position;
}

history_position sim_history_worker::begin_run(const history_position& from,
                                               const feed_outline& feed) {
  if (position() != from) throw std::runtime_error{"history has moved on"};
  store_.position = {feed.cluster, from.cluster == 0 ? 0 : from.run + 1, feed.start};
  return position();
}

history_position sim_history_worker::write(const history_position& from, const history_page& page) {
  if (position() != from) throw std::runtime_error{"history has moved on"};
  if (page.after.after > from.written.after)
    store_.position.lost_events += number_of(page.after.after) - number_of(from.written.after);
  for (const event_view& event : page.events) {
    if (event.id > from.written.after) store_.events.push_back(event);
  }
  store_.position.written = page.last();
  return position();
}

void sim_history_worker::erase(const player_erasure& erasure) {
  store_.erased_early |= position().written.after < erasure.event;
  store_.erasures.push_back(erasure);
  pass_through();
}

pruning sim_history_worker::prune(calendar_time /*before*/, std::uint64_t /*most_bytes*/) {
  pass_through();
  return {};
}

history_answer sim_history_worker::answer(const history_question& question) {
  pass_through();
  if (!std::holds_alternative<api::read_events>(question.asked)) return {no_such_match()};
  return {error_view{refusal::cursor_expired, "This history cannot be read."}};
}

std::vector<std::string> check_history(const written_history& written, std::size_t count) {
  std::vector<std::string> wrong;
  if (written.position.run > 0) wrong.emplace_back("History: it took its own feed for another");
  if (written.erased_early)
    wrong.emplace_back("History: an erasure came before events that it covers");
  if (written.events.size() < count)
    wrong.push_back(fmt::format("History: it has {} of {} events", written.events.size(), count));
  for (std::size_t place = 1; const event_view& event : written.events) {
    if (number_of(event.id) == place++) continue;
    wrong.push_back(
        fmt::format("History: it has event {} where {} belongs", number_of(event.id), place - 1));
    break;
  }
  return wrong;
}

}  // namespace greenroom
