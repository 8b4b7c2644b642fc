// The clients of scripts/bench that `greenroom load` cannot play.
//
//   bench_crowd wait URL MODE N          leaves N tickets waiting, too far apart to match
//   bench_crowd pairs URL MODE N AMONG   matches N tickets, at random places among those
//   bench_crowd orphans URLS MODE N PID  gives N sockets a ticket each at the first node, kills
//                                        that node, and prints the seconds until all follow again

#include <algorithm>
#include <csignal>
#include <iostream>
#include <numeric>
#include <random>
#include <stdexcept>

#include <absl/strings/str_split.h>
#include <greenroom/client.hpp>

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

void play(const std::vector<std::string>& words) {
  const auto is = [&](std::string_view name, std::size_t size) {
    return words.size() == size && words.front() == name;
  };
  if (!is("wait", 4) && !is("pairs", 5) && !is("orphans", 5)) {
    throw std::invalid_argument{"see the top of tests/bench/crowd.cpp for its usage"};
  }
  const auto number = [&](std::size_t index) {
    const int given = std::stoi(words[index]);
    if (given < 1) throw std::invalid_argument{words[index] + " is not above zero"};
    return given;
  };
  crowd players{absl::StrSplit(words[1], ','), words[2]};
  if (is("wait", 4)) return leave_waiting(players, number(3));
  if (is("pairs", 5)) return match_pairs(players, number(3), number(4));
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
