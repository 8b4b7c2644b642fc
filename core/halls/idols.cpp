#include "core/halls/idols.hpp"

#include <algorithm>
#include <vector>

#include <absl/container/flat_hash_map.h>

namespace greenroom {
namespace {

/// A bipartite matching of players to idols, improved one player at a time.
class idol_matching {
public:
  explicit idol_matching(std::span<const idol_wish> wishes) : players_(wishes.size()) {
    absl::flat_hash_map<std::string_view, std::size_t> numbers;
    for (std::size_t who = 0; who < wishes.size(); ++who) {
      const idol_wish& wish = wishes[who];
      for (std::size_t rank = 0; rank < wish.idols.size() && (rank == 0 || wish.may_yield);
           ++rank) {
        const auto [known, is_new] = numbers.emplace(wish.idols[rank], idols_.size());
        if (is_new) idols_.push_back({.name = wish.idols[rank]});
        std::optional<ticket_serial>& first_of = idols_[known->second].first_of;
        if (first_of && *first_of < wish.ticket) continue;
        if (rank == 0) {
          first_of = wish.ticket;
          players_[who].has_first = true;
        }
        players_[who].options.push_back(known->second);
      }
      players_[who].is_settled = wish.idols.empty();
    }
  }

  [[nodiscard]] std::optional<idol_deal> deal() {
    for (std::size_t who = 0; who < players_.size(); ++who) {
      ++search_;
      if (!players_[who].is_settled && !find_idol(who)) return std::nullopt;
    }
    for (std::size_t who = 0; who < players_.size(); ++who) {
      ++search_;
      if (players_[who].has_first) settle(who, players_[who].options.front());
    }
    idol_deal dealt(players_.size());
    for (std::size_t who = 0; who < players_.size(); ++who) {
      // Idols that led nowhere for one option lead nowhere for the next: one search serves all.
      ++search_;
      for (const std::size_t option : players_[who].options) settle(who, option);
      if (players_[who].holds != nobody) dealt[who] = idols_[players_[who].holds].name;
    }
    return dealt;
  }

private:
  static constexpr std::size_t nobody = SIZE_MAX;

  struct player {
    absl::InlinedVector<std::size_t, usual_hall_size> options;
    std::size_t holds = nobody;
    bool has_first = false;   ///< The first option is the first choice.
    bool is_settled = false;  ///< Never moved again.
  };

  struct idol {
    std::string_view name;
    std::optional<ticket_serial> first_of;  ///< The earliest ticket that lists it first.
    std::size_t holder = nobody;
    std::size_t seen_in = 0;
  };

  /// Moves the holder on to another idol if need be, and so on. A failure changes no holding.
  bool take(std::size_t who, std::size_t wanted) {
    idol& target = idols_[wanted];
    if (target.seen_in == search_) return false;
    target.seen_in = search_;
    if (target.holder != nobody &&
        (players_[target.holder].is_settled || !find_idol(target.holder))) {
      return false;
    }
    target.holder = who;
    players_[who].holds = wanted;
    return true;
  }

  bool find_idol(std::size_t who) {
    return std::ranges::any_of(players_[who].options,
                               [&](std::size_t option) { return take(who, option); });
  }

  /// Gives the player that idol for good, if the others can still have one each.
  void settle(std::size_t who, std::size_t wanted) {
    player& subject = players_[who];
    if (subject.is_settled) return;
    idols_[subject.holds].holder = nobody;
    subject.is_settled = take(who, wanted);
    if (!subject.is_settled) idols_[subject.holds].holder = who;
  }

  absl::InlinedVector<player, usual_hall_size> players_;
  std::vector<idol> idols_;
  std::size_t search_ = 0;
};

}  // namespace

std::optional<idol_deal> deal_idols(std::span<const idol_wish> wishes) {
  idol_deal firsts;
  bool is_contested = false;
  for (const idol_wish& wish : wishes) {
    const std::string_view first = wish.idols.empty() ? std::string_view{} : wish.idols.front();
    const auto rival = first.empty() ? firsts.end() : std::ranges::find(firsts, first);
    if (rival != firsts.end()) {
      const bool is_stuck = !wish.may_yield || wish.idols.size() == 1;
      if (is_stuck && wishes[rival - firsts.begin()].ticket < wish.ticket) return std::nullopt;
      is_contested = true;
    }
    firsts.push_back(first);
  }
  return is_contested ? idol_matching{wishes}.deal() : firsts;
}

}  // namespace greenroom
