#include "core/ledger/ledger.hpp"
#include "core/ledger/older_formats.hpp"

namespace greenroom {

bool ledger::is_out_of_guesses(const std::string& player, const std::string& code) const {
  const guess_limits& limits = state_.rules->book.wrong_codes;
  const auto own = guesses_of_.find(player);
  if (own != guesses_of_.end() && own->second >= limits.per_player) return true;
  if (older_formats::limits_all_codes_together(state_.format)) {
    return state_.guesses.size() >= limits.per_cluster;
  }
  return state_.guesses.size() >= most_wrong_codes ||
         (code.size() < long_code_length && guesses_at_.size() >= limits.per_cluster);
}

outcome ledger::refuse_wrong_code(const std::string& player, const std::string& code) {
  const bool is_short =
      code.size() < long_code_length && !older_formats::limits_all_codes_together(state_.format);
  const bool is_new = is_short && !guesses_at_.contains(code);
  const guess_id id = next_id(state_.last_guess);
  guess_record& guess =
      state_.guesses.insert(id, {.player = player, .short_code = is_short ? code : ""});
  reschedule(deadline::kind::guess, id, guess.due, now() + state_.rules->book.wrong_codes.within);
  index_guess(guess);
  return {.refused = refusal::unknown_hall, .is_new = is_new};
}

void ledger::index_guess(const guess_record& guess) {
  ++guesses_of_[guess.player];
  if (!guess.short_code.empty()) ++guesses_at_[guess.short_code];
}

void ledger::forget_guess(guess_id id) {
  guess_record& guess = state_.guesses.edit(id);
  if (--guesses_of_.at(guess.player) == 0) guesses_of_.erase(guess.player);
  if (!guess.short_code.empty() && --guesses_at_.at(guess.short_code) == 0) {
    guesses_at_.erase(guess.short_code);
  }
  reschedule(deadline::kind::guess, id, guess.due, never);
  state_.guesses.erase(id);
}

}  // namespace greenroom
