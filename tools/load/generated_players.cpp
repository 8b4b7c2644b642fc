#include "tools/load/generated_players.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

namespace greenroom {
namespace {

constexpr double mean_rating = 1500;
constexpr double rating_deviation = 200;
constexpr int idols_in_game = 49;
constexpr std::size_t idols_listed = 5;
constexpr int weakest_power = 50'000;
constexpr int strongest_power = 249'999;

}  // namespace

ticket_request generated_players::rated(std::string mode, std::string player) {
  ticket_request request{.mode = std::move(mode)};
  const double rating = std::normal_distribution{mean_rating, rating_deviation}(random_);
  request.players.push_back({.id = std::move(player), .rating = std::round(rating)});
  return request;
}

ticket_request generated_players::for_hall(std::string mode, std::string player) {
  ticket_request request = rated(std::move(mode), std::move(player));
  std::vector<std::string>& idols = request.players.front().idols;
  while (idols.size() < idols_listed) {
    auto idol = fmt::format("idol-{:02}", std::uniform_int_distribution{1, idols_in_game}(random_));
    if (std::ranges::find(idols, idol) == idols.end()) idols.push_back(std::move(idol));
  }
  request.attributes["play"] = std::string{std::bernoulli_distribution{}(random_) ? "2d" : "3d"};
  request.attributes["power"] =
      static_cast<double>(std::uniform_int_distribution{weakest_power, strongest_power}(random_));
  return request;
}

}  // namespace greenroom
