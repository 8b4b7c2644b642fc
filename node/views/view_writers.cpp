#include "node/views/view_writers.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "core/hidden_passwords.hpp"
#include "node/codec/limits.hpp"
#include "node/codec/ticket_requests.hpp"
#include "node/config/rules_text.hpp"
#include "node/views/group_writer.hpp"
#include "node/views/overview_writer.hpp"
#include "node/views/quality_writer.hpp"
#include "node/views/written_matches.hpp"

namespace greenroom {
namespace {

/// The matches of a compact page of events, each once.
struct page_matches {
  std::map<match_edition, std::size_t> slots;
  std::string packed;
};

/// Adds each kind of view's fields to an object, as one reader may see them.
class view_writer {
public:
  explicit view_writer(const viewer& reader, page_matches* of_page = nullptr)
      : reader_{reader}, of_page_{of_page} {}

  void add(record_writer& out, const match_view& match) const { add_fields(out, match, reader_); }
  void add(record_writer& out, const game_server& server) const { add_fields(out, server); }
  void add(record_writer& out, const health_view& health) const { add_fields(out, health); }
  void add(record_writer& out, const quality_view& seen) const { add_fields(out, *seen.report); }
  void add(record_writer& out, const overview_view& view) const { add_fields(out, *view.seen); }
  void add(record_writer& /*out*/, nothing_view /*nothing*/) const {}

  void add(record_writer& out, const hall_view& hall) const { add_fields(out, hall, reader_); }
  void add(record_writer& out, const party_view& party) const { add_fields(out, party, reader_); }

  void add(record_writer& out, const end_reason& reason) const {
    out.add("code", reason.code);
    out.add("message", reason.message);
  }

  void add(record_writer& out, const ready_view& ready) const {
    out.add("expires_in", ready.expires_in);
    out.add("accepted", ready.accepted);
    out.add("needed", ready.needed);
  }

  void add(record_writer& out, const ticket_view& ticket) const {
    out.add("id", ticket.body.id());
    out.add("state", to_string(ticket.state));
    out.add("version", ticket.version);
    add_date(out, ticket.date);
    out.add("waited", ticket.waited);
    out.add("expected_wait", ticket.expected_wait);
    add_if_there(out, "hall", ticket.hall);
    add_if_there(out, "ready", ticket.ready);
    if (ticket.match && is_player() && ticket.state != ticket_state::matched) {
      record_writer{out.key("match")}.add("id", to_string(ticket.match->id));
    } else {
      add_match(out, ticket.match);
    }
    add_if_there(out, "reason", ticket.reason);
  }

  void add(record_writer& out, const skill& is) const {
    out.add("rating", is.rating);
    if (is.deviation > 0) out.add("deviation", is.deviation);
    if (is.volatility > 0) out.add("volatility", is.volatility);
    out.add("games", is.games);
  }

  void add(record_writer& out, const ban_terms& ban) const {
    if (ban.length > duration::zero()) out.add("for", ban.length);
    out.add_unless_empty("modes", ban.modes);
    if (!is_player()) out.add_unless_empty("reason", ban.reason);
  }

  void add(record_writer& out, const queues_view& seen) const {
    out.add_records("queues", seen.queues,
                    [](record_writer& each, const cluster_view::queue& queue) {
                      each.add("mode", queue.mode);
                      each.add("region", queue.region);
                      each.add("state", to_string(queue.state));
                      each.add_unless_empty("message", queue.message);
                      each.add("players", queue.players);
                      each.add("expected_wait", queue.expected_wait);
                      writer& roles = each.key("roles");
                      roles.map_of(queue.roles.size());
                      for (const auto& [name, outlook] : queue.roles) {
                        roles.value(name);
                        record_writer role{roles};
                        role.add("players", outlook.players);
                        role.add("expected_wait", outlook.expected_wait);
                      }
                    });
  }

  void add(record_writer& out, const history_view& page) const {
    add_listed(out, page.tickets);
    out.add_records("matches", page.matches,
                    [&](record_writer& each, const auto& match) { add(each, *match); });
    out.add_records("events", page.events, [&](record_writer& each, const event_view& event) {
      add_what_happened(each, event);
    });
    page.next ? out.add("next", fmt::to_string(*page.next)) : out.add("next", nullptr);
    if (page.is_behind) out.add("behind", true);
  }

  void add(record_writer& out, const erasure_view& erasure) const {
    out.add("complete", erasure.is_complete);
  }

  void add(record_writer& out, const tickets_view& page) const {
    add_listed(out, page.tickets);
    page.next ? out.add("next", fmt::to_string(number_of(*page.next))) : out.add("next", nullptr);
  }

  void add(record_writer& out, const player_view& player) const {
    out.add("id", player.id);
    add_or_null(out, "ticket", player.ticket);
    if (player.last_ticket) {
      record_writer last{out.key("last_ticket")};
      add_listed(last, *player.last_ticket);
    } else {
      out.add("last_ticket", nullptr);
    }
    add_or_null(out, "last_match", player.last_match);
    add_or_null(out, "running_match", player.running_match);
    add_or_null(out, "party", player.party);
    add_or_null(out, "ban", player.ban);
    writer& ratings = out.key("ratings");
    ratings.map_of(player.ratings.size());
    for (const auto& [mode, is] : player.ratings) {
      ratings.value(mode);
      record_writer each{ratings};
      add(each, is);
    }
    player.cooldown ? out.add("cooldown", *player.cooldown) : out.add("cooldown", nullptr);
  }

  void add(record_writer& out, const explanation& queue) const {
    out.add("mode", queue.mode);
    out.add("region", queue.region);
    out.add("candidates", queue.candidates);
    out.add("turned_away", queue.turned_away);
    out.add_records("blamed", queue.blamed, [](record_writer& each, const blamed_rule& blamed) {
      each.add("rule", blamed.rule);
      each.add_unless_empty("attribute", blamed.attribute);
      each.add_unless_empty("role", blamed.role);
      each.add("gives_way_in", blamed.gives_way_in);
    });
    out.add("window", queue.window);
    out.add("widens_in", queue.widens_in);
    out.add("expected_wait", queue.expected_wait);
    out.add("short_of_servers", queue.short_of_servers);
    out.add("summary", is_player() ? queue.summary_for_players : queue.summary);
  }

  void add(record_writer& out, const explain_view& explained) const {
    add_if_there(out, "ticket", &explained.ticket);
    if (explained.request && !is_player())
      write_ticket_request(out.key("request"), *explained.request);
    out.add_records("queues", explained.queues,
                    [&](record_writer& each, const explanation& queue) { add(each, queue); });
    out.add_records("story", explained.story, [&](record_writer& each, const event_view& event) {
      add_what_happened(each, event);
      each.add("ago", explained.now - event.time);
    });
  }

  /// A match can be large, so a page is cut short by its size too.
  void add(record_writer& out, const feed_view& feed) const {
    page_matches matches;
    const view_writer of_events{reader_, reader_.is_compact ? &matches : nullptr};
    std::string packed;
    writer events{packed};
    std::size_t count = 0;
    while (count < feed.events.size() && packed.size() < limits::page_bytes &&
           matches.packed.size() < limits::page_match_bytes) {
      record_writer each{events};
      of_events.add(each, feed.events[count++]);
    }
    const auto add_list = [&](std::string_view name, std::size_t size, std::string_view items) {
      writer& list = out.key(name);
      list.list_of(size);
      list.value(packed_value{items});
    };
    add_list("events", count, packed);
    if (reader_.is_compact) add_list("matches", matches.slots.size(), matches.packed);
    out.add("next",
            to_string(count < feed.events.size() ? feed.events[count - 1].cursor() : feed.next));
  }

  void add(record_writer& out, const event_view& event) const {
    out.add("cursor", to_string(event.cursor()));
    add_what_happened(out, event);
    add_if_there(out, "ticket", event.ticket);
    if (event.ticket && event.kind == event_kind::ticket_created) {
      write_ticket_request(out.key("request"), event.ticket->body.unpack());
    }
    add_match(out, event.match);
    out.add_unless_empty("mode", event.mode);
    out.add_unless_empty("region", event.region);
    add_if_there(out, "server", event.server);
  }

  void add(record_writer& out, const ratings_view& page) const {
    out.add_records("players", page.players, [&](record_writer& each, const rated_player& rated) {
      each.add("id", rated.player);
      add(each, rated.is);
    });
    page.next ? out.add("next", fmt::to_string(*page.next)) : out.add("next", nullptr);
  }

  void add(record_writer& out, const rules_view& seen) const {
    out.add("version", seen.rules->version);
    out.add("text", print_rules(with_passwords_hidden(seen.rules->book)));
  }

  void add(record_writer& out, const cluster_view& cluster) const {
    out.add("sequencer", cluster.sequencer);
    out.add_records("nodes", cluster.nodes, [](record_writer& each, const auto& node) {
      each.add("name", node.name);
      each.add("address", node.address);
      each.add("draining", node.draining);
      each.add("newest_format", node.newest_format);
    });
    out.add_records("queues", cluster.queues, [](record_writer& each, const auto& queue) {
      each.add("mode", queue.mode);
      each.add("region", queue.region);
      each.add("node", queue.node);
      each.add("waiting", queue.waiting);
      each.add("short_of_servers", queue.short_of_servers);
      add_shortage(each, queue.shortage);
      each.add("state", to_string(queue.state));
    });
    out.add("position", cluster.position);
    out.add("format", cluster.format);
    out.add("counts", cluster.counts);
    add_history_report(out, "history", cluster.history);
    record_writer journal{out.key("journal")};
    journal.add("bytes", cluster.journal.used);
    journal.add("limit_bytes", cluster.journal.limit);
    journal.add("full", cluster.journal_is_full);
  }

  void add(record_writer& out, const error_view& error) const {
    out.add("error", to_string(error.why));
    out.add("message", error.message);
    out.add("details", error.details);
    out.add("retry_after", error.retry_after);
  }

private:
  [[nodiscard]] bool is_player() const { return !reader_.player.empty(); }

  void write_match(writer& out, const match_view& match) const {
    if (reader_.written != nullptr && !is_player())
      return out.value(packed_value{reader_.written->bytes_of(match, reader_)});
    record_writer fields{out};
    add(fields, match);
  }

  void add_match(record_writer& out, const std::shared_ptr<const match_view>& match) const {
    if (!match) return;
    if (reader_.match_slot) return out.add("match_slot", reader_.match_slot);
    if (of_page_ == nullptr) return write_match(out.key("match"), *match);
    const auto [slot, is_new] =
        of_page_->slots.try_emplace(edition_of(*match, reader_), of_page_->slots.size());
    if (writer matches{of_page_->packed}; is_new) write_match(matches, *match);
    out.add("match_slot", slot->second);
  }

  /// With its mode and its players, and of its match only the id.
  void add_listed(record_writer& out, ticket_view ticket) const {
    const std::shared_ptr<const match_view> match = std::exchange(ticket.match, nullptr);
    add(out, ticket);
    const ticket_request request = ticket.body.unpack();
    out.add("mode", match ? match->mode : request.mode);
    if (match) out.add("match_id", to_string(match->id));
    out.add_records(
        "players", request.players,
        [](record_writer& one, const player_request& player) { one.add("id", player.id); });
  }

  void add_listed(record_writer& out, const std::vector<ticket_view>& tickets) const {
    out.add_records("tickets", tickets, [&](record_writer& each, const ticket_view& ticket) {
      add_listed(each, ticket);
    });
  }

  void add_what_happened(record_writer& out, const event_view& event) const {
    out.add("type", to_string(event.kind));
    out.add("time", event.time.time_since_epoch());
    add_date(out, event.date);
    if (event.about != match_id{}) out.add("match_id", to_string(event.about));
    out.add_unless_empty("player_id", event.player);
    if (event.kind == event_kind::cooldown_started) out.add("cooldown", event.cooldown);
    if (!event.act || is_player()) return;
    out.add("by", event.act->by);
    out.add_unless_empty("mode", event.act->mode);
    out.add_unless_empty("region", event.act->region);
    out.add_unless_empty("message", event.act->message);
    add_if_there(out, "ban", event.act->ban);
  }

  template <class Pointer>
  void add_if_there(record_writer& out, std::string_view name, const Pointer& view) const {
    if (!view) return;
    record_writer nested{out.key(name)};
    add(nested, *view);
  }

  template <class Pointer>
  void add_or_null(record_writer& out, std::string_view name, const Pointer& view) const {
    view ? add_if_there(out, name, view) : out.add(name, nullptr);
  }

  const viewer& reader_;
  page_matches* of_page_;
};

}  // namespace

void add_fields(record_writer& out, const health_view& health) {
  out.add("ready", health.ready);
  out.add("draining", health.draining);
  out.add("drained", health.drained);
  out.add_unless_empty("message", health.message);
}

void add_shortage(record_writer& out, const std::optional<server_shortage_view>& shortage) {
  if (!shortage) return;
  record_writer fields{out.key("shortage")};
  fields.add("since", to_rfc3339(shortage->since));
  fields.add("cause", shortage->cause);
}

void write_view(writer& out, const client_view& view, const viewer& reader) {
  record_writer fields{out};
  std::visit([&](const auto& held) { view_writer{reader}.add(fields, held); }, view);
}

}  // namespace greenroom
