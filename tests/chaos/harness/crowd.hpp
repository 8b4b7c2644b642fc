#pragma once

#include <atomic>
#include <future>
#include <map>
#include <random>
#include <set>

#include "tests/chaos/harness/recorder.hpp"
#include "tools/load/connections.hpp"
#include "tools/load/generated_players.hpp"

namespace greenroom {

struct crowd_plan {
  std::uint64_t seed = 1;
  double arrivals_per_second = 40;
  duration timeout = 8s;  ///< Of a ticket, in both modes.
};

/// The configuration that a crowd plays by. It leaves the mode "spare" to a test's own tickets.
[[nodiscard]] std::string rules_for(const crowd_plan& plan);

/// Players who come to a duel mode and a hall mode through every node, on a thread of their own.
/// They repeat, cancel and read their tickets through other nodes than the one that took them, and
/// queue while they are queued. Some have no partner and grow old; some come in pairs that must
/// meet.
class crowd {
public:
  crowd(const std::vector<std::string>& urls, const crowd_plan& plan);
  ~crowd();

  /// Waits for a ticket that is first sent after this call to be matched, and returns when a client
  /// heard of it. Throws after a minute.
  client::clock::time_point next_match();

  /// Spreads the connections over the nodes again, after faults have driven them together.
  void spread() { spread_wanted_ = true; }

  /// Nobody else comes, and those who need not match cancel. Returns when every ticket has ended.
  [[nodiscard]] history finish();

private:
  using kind = exchange_seen::kind;
  using time_point = client::clock::time_point;

  struct ticket_notes {
    time_point sent;
    bool acknowledged = false;
    bool ended = false;
    std::string partner;  ///< The ticket that it has to meet, if any.
  };

  void run();
  void step();
  void arrive();
  std::string enter(ticket_request request);
  void ask(kind what, const std::string& id);
  void ask_within(duration longest, kind what, const std::string& id);
  void hear(const client::ticket& ticket);
  [[nodiscard]] ticket_request duellist_apart(std::uint64_t place);
  [[nodiscard]] bool one_in(int odds);

  crowd_plan plan_;
  std::mt19937_64 random_;
  generated_players players_;
  recorder recorder_;
  client::loop loop_;
  std::vector<client::connection> connections_;
  std::map<std::string, ticket_notes> tickets_;
  std::set<std::string> live_;
  std::multimap<time_point, std::pair<kind, std::string>> agenda_;
  std::uint64_t arrivals_ = 0;

  // Shared with the test's thread.
  std::atomic<bool> finishing_ = false;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> spread_wanted_ = false;
  std::atomic<time_point> watched_from_ = time_point::max();
  std::atomic<time_point> watched_match_ = time_point{};
  std::future<void> running_;
};

}  // namespace greenroom
