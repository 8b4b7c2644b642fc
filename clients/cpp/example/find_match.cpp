// Finds one player a match, as a game would: it asks once, and polls once a frame.
//
//     find_match URL[,URL...] MODE PLAYER RATING
//
// GREENROOM_TOKEN and GREENROOM_CA are for a cluster with a secret, and one with its own authority.

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <thread>

#include <greenroom/client.hpp>

namespace {

namespace client = greenroom::client;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream rest{text};
  for (std::string part; std::getline(rest, part, ',');) parts.push_back(part);
  return parts;
}

double read_rating(const std::string& text) {
  double rating = 0;
  std::istringstream rest{text};
  if (!(rest >> rating) || !rest.eof()) throw std::invalid_argument{text + " is not a rating"};
  return rating;
}

void show(const client::match& match, const std::string& player) {
  std::cout << "match " << match.id << '\n';
  for (const client::team& team : match.teams) {
    std::cout << "team " << team.name << ':';
    for (const client::seat& seat : team.players) std::cout << ' ' << seat.id;
    std::cout << '\n';
  }
  if (!match.server) return;
  for (const auto& [name, port] : match.server->ports) {
    std::cout << "server " << match.server->host << ':' << port << '\n';
  }
  if (const client::seat* own = match.seat_of(player)) {
    std::cout << "join token " << own->join_token << '\n';
  }
}

int play(const std::string& urls, const std::string& mode, const std::string& player,
         double rating) {
  client::connection matchmaker{{.urls = split_at_commas(urls),
                                 .token = variable("GREENROOM_TOKEN"),
                                 .ca = variable("GREENROOM_CA")}};
  std::optional<int> status;
  // With a lease, the ticket does not outlive a player who quits.
  matchmaker.find_match({.mode = mode,
                         .players = {{.id = player, .rating = rating}},
                         .lease = std::chrono::seconds{10}},
                        [&](const client::reply<client::match>& found) {
                          status = found ? 0 : 1;
                          if (found) return show(*found, player);
                          std::cerr << found.error.code << ": " << found.error.message << '\n';
                        });

  while (!status) {
    matchmaker.poll();
    std::this_thread::sleep_for(std::chrono::milliseconds{16});  // The rest of the frame.
  }
  return *status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 5) throw std::invalid_argument{"usage: find_match URL[,URL...] MODE PLAYER RATING"};
    return play(argv[1], argv[2], argv[3], read_rating(argv[4]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
