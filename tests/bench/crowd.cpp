// The clients of scripts/bench that `greenroom load` cannot play.
//
//   bench_crowd wait URL MODE N          leaves N tickets waiting, too far apart to match
//   bench_crowd pairs URL MODE N AMONG   matches N tickets, at random places among those
//   bench_crowd orphans URLS MODE N PID  gives N sockets a ticket each at the first node, kills
//                                        that node, and prints the seconds until all follow again
//   bench_crowd check URL MODE N SECONDS a backend makes the N tickets of one match, accepts for
//                                        them one by one over that time, and prints the bytes that
//                                        it was sent
//   bench_crowd players URL MODE N CA    N players, each with a token from GREENROOM_SECRET and a
//                                        socket of their own, queue again 2.5 s after each match.
//                                        Each second it prints how many have been matched so far

#include <linux/tcp.h>
#include <netinet/in.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>

#include <absl/strings/str_split.h>
#include <greenroom/client.hpp>

#include "node/auth/credentials.hpp"

namespace greenroom::client {
namespace {

using namespace std::chrono_literals;

/// Over twice the widest of the default windows, so that a rating halfway reaches neither side.
constexpr double spacing = 1000;
constexpr std::size_t most_in_flight = 1024;

void poll_until(loop& driver, const std::function<bool()>& holds) {
  const auto deadline = clock::now() + 2min;
  while (!holds()) {
    if (clock::now() > deadline) throw std::runtime_error{"the cluster took over two minutes"};
    driver.poll(10ms);
  }
}

/// Makes tickets as fast as they are answered.
class crowd {
public:
  crowd(std::vector<std::string> urls, std::string mode)
      : urls_{std::move(urls)}, mode_{std::move(mode)} {}

  [[nodiscard]] connection connect(std::function<void(const ticket&)> on_ticket = {}) {
    return connection{{.urls = urls_, .home = 0, .on_ticket = std::move(on_ticket)}, driver};
  }

  /// A ticket that has ended by the time of its reply is given to `ended`, as no push will follow.
  void send(connection& way, const std::string& name, double rating) {
    if (in_flight_ == most_in_flight)
      poll_until(driver, [&] { return in_flight_ < most_in_flight; });
    ++in_flight_;
    const std::string id = mode_ + name;
    way.create_ticket({.id = id, .mode = mode_, .players = {{.id = id, .rating = rating}}},
                      [this](const reply<ticket>& made) {
                        if (!made) throw std::runtime_error{made.error.message};
                        --in_flight_;
                        if (has_ended(made->state)) ended(*made);
                      });
  }

  void await_replies() {
    poll_until(driver, [&] { return in_flight_ == 0; });
  }

  loop driver;
  std::function<void(const ticket&)> ended = [](const ticket& early) {
    throw std::runtime_error{early.id + " was meant to wait"};
  };

private:
  std::vector<std::string> urls_;
  std::string mode_;
  std::size_t in_flight_ = 0;
};

/// Each socket closes after a few tickets, so that the node holds only the tickets at the end.
void leave_waiting(crowd& players, std::size_t count) {
  constexpr std::size_t on_a_socket = 10'000;
  std::vector<double> places(count);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::shuffle(places, std::mt19937_64{count});
  for (std::size_t next = 0; next < count;) {
    connection way = players.connect();
    for (const std::size_t end = std::min(count, next + on_a_socket); next < end; ++next) {
      players.send(way, "-w" + std::to_string(next), spacing * places[next]);
    }
    players.await_replies();
  }
}

void match_pairs(crowd& players, std::size_t count, std::size_t among) {
  std::size_t matched = 0;
  players.ended = [&](const ticket& seen) { matched += seen.state == ticket_state::matched; };
  connection way = players.connect(players.ended);
  std::mt19937_64 random{among};
  for (std::size_t pair = 0; pair < count / 2; ++pair) {
    const double rating = spacing * (static_cast<double>(random() % among) + 0.5);
    for (const char* side : {"-a", "-b"}) players.send(way, side + std::to_string(pair), rating);
  }
  poll_until(players.driver, [&] { return matched >= count / 2 * 2; });
}

double seconds_to_follow_again(crowd& players, std::size_t count, pid_t first_node) {
  std::vector<connection> sockets;
  sockets.reserve(count);
  std::vector<bool> has_followed(count);
  std::size_t followed = 0;
  bool killed = false;
  for (std::size_t index = 0; index < count; ++index) {
    sockets.push_back(players.connect([&, index](const ticket& seen) {
      if (has_ended(seen.state)) players.ended(seen);
      if (!killed || sockets[index].node() == 0 || has_followed[index]) return;
      has_followed[index] = true;
      ++followed;
    }));
    players.send(sockets.back(), "-s" + std::to_string(index),
                 spacing * static_cast<double>(index));
  }
  players.await_replies();
  // A socket that found the node slow has moved on, and would have a head start.
  poll_until(players.driver, [&] {
    for (connection& each : sockets) each.go_home();
    return std::ranges::all_of(sockets, [](const auto& each) { return each.open_calls() == 0; });
  });

  const auto start = clock::now();
  killed = kill(first_node, SIGKILL) == 0;
  if (!killed) throw std::runtime_error{"cannot kill process " + std::to_string(first_node)};
  poll_until(players.driver, [&] { return followed == count; });
  return std::chrono::duration<double>{clock::now() - start}.count();
}

/// Over all of this process's connections, of which it has few.
std::uint64_t bytes_received() {
  constexpr int most_descriptors = 64;
  std::uint64_t bytes = 0;
  for (int descriptor = 3; descriptor < most_descriptors; ++descriptor) {
    tcp_info counts{};
    socklen_t size = sizeof counts;
    if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &counts, &size) == 0)
      bytes += counts.tcpi_bytes_received;
  }
  return bytes;
}

std::uint64_t bytes_of_a_ready_check(crowd& players, std::size_t count, duration span) {
  std::map<std::string, ticket> asked;
  std::size_t matched = 0;
  connection way = players.connect([&](const ticket& seen) {
    if (seen.state == ticket_state::accepting) asked.try_emplace(seen.id, seen);
    if (seen.state == ticket_state::matched && seen.match->seat_of(seen.id) != nullptr) ++matched;
  });
  for (std::size_t index = 0; index < count; ++index)
    players.send(way, "-c" + std::to_string(index), spacing);
  poll_until(players.driver, [&] { return asked.size() == count; });
  for (const auto& [id, checked] : asked) {
    const auto turn = clock::now() + span / count;
    poll_until(players.driver, [&] { return clock::now() >= turn; });
    way.accept(checked, id);
  }
  poll_until(players.driver, [&] { return matched == count; });
  return bytes_received();
}

/// Until the process is ended.
[[noreturn]] void play_for_good(const std::string& url, const std::string& mode, std::size_t count,
                                const std::string& ca) {
  constexpr duration match_length = 2500ms;
  constexpr std::size_t most_handshakes = 64;
  loop driver;
  std::vector<connection> sockets;
  sockets.reserve(count);
  std::mt19937_64 random{count};
  std::normal_distribution ratings{1500.0, 200.0};
  const std::string secret = secrets_from_environment().cluster;
  std::size_t connected = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const token_claims own{client_role::player, wall_now() + 1h, "p" + std::to_string(index),
                           std::round(ratings(random))};
    sockets.emplace_back(options{.urls = {url}, .token = mint_token(secret, own), .ca = ca}, driver)
        .call("hello", "{}", [&](const reply<std::string>& greeted) {
          if (!greeted) throw std::runtime_error{greeted.error.message};
          ++connected;
        });
    poll_until(driver, [&] { return index - connected + 1 < most_handshakes; });
  }

  std::multimap<clock::time_point, connection*> due;
  for (connection& each : sockets)
    due.emplace(clock::now() + match_length * std::ssize(due) / std::ssize(sockets), &each);
  std::size_t matched = 0;
  for (auto report_at = clock::now() + 2 * match_length;; driver.poll(1ms)) {
    while (!due.empty() && due.begin()->first <= clock::now()) {
      connection* way = due.extract(due.begin()).mapped();
      way->find_match({.mode = mode}, [&, way](const reply<match>& found) {
        if (!found) throw std::runtime_error{found.error.message};
        ++matched;
        due.emplace(clock::now() + match_length, way);
      });
    }
    if (clock::now() < report_at) continue;
    report_at += 1s;
    std::cout << matched << '\n' << std::flush;
  }
}

void play(const std::vector<std::string>& words) {
  const auto is = [&](std::string_view name, std::size_t size) {
    return words.size() == size && words.front() == name;
  };
  if (!is("wait", 4) && !is("pairs", 5) && !is("orphans", 5) && !is("check", 5) &&
      !is("players", 5)) {
    throw std::invalid_argument{"see the top of tests/bench/crowd.cpp for its usage"};
  }
  const auto number = [&](std::size_t index) {
    const int given = std::stoi(words[index]);
    if (given < 1) throw std::invalid_argument{words[index] + " is not above zero"};
    return given;
  };
  if (is("players", 5)) play_for_good(words[1], words[2], number(3), words[4]);
  crowd players{absl::StrSplit(words[1], ','), words[2]};
  if (is("wait", 4)) return leave_waiting(players, number(3));
  if (is("pairs", 5)) return match_pairs(players, number(3), number(4));
  if (is("check", 5)) {
    std::cout << bytes_of_a_ready_check(players, number(3), number(4) * 1s) << '\n';
    return;
  }
  std::cout << seconds_to_follow_again(players, number(3), number(4)) << '\n';
}

}  // namespace
}  // namespace greenroom::client

int main(int argc, char** argv) {
  try {
    greenroom::client::play({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "bench_crowd: " << error.what() << '\n';
    return 1;
  }
}
