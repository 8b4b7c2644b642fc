#include "core/ledger/ledger_data.hpp"

#include <bit>
#include <utility>

namespace greenroom {

ledger_data::ledger_data(ledger_state state) : ledger_header{state} {
  for_each_table([]<class Table>(Table& into, auto& rows) { into = Table{std::move(rows)}; }, *this,
                 state);
}

ledger_state ledger_data::snapshot() const {
  ledger_state state{*this};
  for_each_table([](auto& rows, const auto& from) { rows = from.rows(); }, state, *this);
  return state;
}

void ledger_data::begin_term(std::uint64_t entropy) {
  if (entropy == 0) return;
  last_private_hall = id_run_start<hall_id>(entropy);
  last_round = id_run_start<match_id>(entropy);
  events.begin_term(entropy, mark.position == 1);
}

const mode_rules* ledger_data::mode_of(queue_id queue) const {
  const auto& modes = book().modes;
  const auto found = modes.find(nodes.queue(queue).name.mode);
  return found == modes.end() ? nullptr : &found->second;
}

const mode_rules* ledger_data::hall_mode_of(queue_id queue) const {
  const placed_queue& placed = nodes.queue(queue);
  if (!placed.in_force) return nullptr;
  const mode_rules& mode = book().modes.at(placed.name.mode);
  return mode.kind == mode_kind::hall ? &mode : nullptr;
}

ticket_serial ledger_data::holder_of(std::string_view id) const {
  const ticket_serial known = tickets.with_id(id);
  if (known == ticket_serial{}) return {};
  const ticket_record& ticket = tickets.at(known);
  const bool has_let_go =
      ticket.state == ticket_state::matched && now() >= ticket.ends + book().retention;
  return has_let_go ? ticket_serial{} : known;
}

std::optional<ticket_serial> ledger_data::find_ticket(std::string_view id) const {
  const ticket_serial known = holder_of(id);
  if (known == ticket_serial{} || tickets.at(known).state == ticket_state::barred) {
    return std::nullopt;
  }
  return known;
}

bool ledger_data::is_short_of_servers(queue_id queue) const {
  // One failure may be chance. A queue that has matches to make tries again well within a minute.
  const auto found = shortages.find(queue);
  return found != shortages.end() && found->second.failures >= 2 &&
         now() < found->second.last + 1min;
}

void ledger_data::add_to_digest(std::uint64_t fact) {
  // Batches store digests, so this is part of the format.
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  constexpr int rotation = 23;
  mark.digest = (std::rotl(mark.digest, rotation) + fact + 1) * odd_multiplier;
}

}  // namespace greenroom
