#include "tests/sim/world/sim_journal.hpp"

#include <algorithm>
#include <utility>

namespace greenroom {

void sim_journal_worker::post(job work) {
  if (!plugged_in_) return;
  const bool is_troubled = time_.now() < std::max(weather_.slow_until, weather_.unreachable_until);
  const auto one_way = [&] { return time_.between(100us, is_troubled ? 400ms : 2ms); };
  const moment happens = std::max(time_.now(), busy_until_) + one_way();
  busy_until_ = happens + one_way();

  time_.at(happens, [this, work = std::move(work), returns = busy_until_] {
    if (plugged_in_ || time_.one_in(2)) time_.at(returns, work(*this));
  });
}

template <class Call>
auto sim_journal_worker::attempt(Call call) {
  if (time_.now() < weather_.unreachable_until) throw journal_error{"it is unreachable"};
  if (time_.now() >= weather_.flaky_until || time_.one_in(2)) return call(store_);

  if (time_.one_in(2)) {
    call(store_);
  } else if (time_.one_in(2)) {
    time_.after(time_.between(1ms, 2s), [this, call] { call(store_); });
  }
  throw journal_error{"a call timed out"};
}

bool sim_journal_worker::append(journal_position position, std::string_view bytes) {
  return attempt(
      [position, held = std::string{bytes}](journal& to) { return to.append(position, held); });
}

journal_page sim_journal_worker::read(journal_position first) {
  return attempt([=](journal& from) { return from.read(first); });
}

void sim_journal_worker::save_part(journal_position snapshot, std::uint32_t part,
                                   std::string_view bytes) {
  attempt([=, held = std::string{bytes}](journal& to) { to.save_part(snapshot, part, held); });
}

bool sim_journal_worker::save_manifest(const snapshot_manifest& manifest) {
  return attempt([=](journal& to) { return to.save_manifest(manifest); });
}

void sim_journal_worker::drop_unfinished(journal_position position) {
  attempt([=](journal& from) { from.drop_unfinished(position); });
}

std::vector<snapshot_manifest> sim_journal_worker::manifests() {
  return attempt([](journal& from) { return from.manifests(); });
}

std::optional<std::string> sim_journal_worker::load_part(journal_position snapshot,
                                                         std::uint32_t part) {
  return attempt([=](journal& from) { return from.load_part(snapshot, part); });
}

void sim_journal_worker::trim(journal_position position) {
  attempt([=](journal& from) { from.trim(position); });
}

journal_space sim_journal_worker::space() {
  return attempt([](journal& of) { return of.space(); });
}

}  // namespace greenroom
