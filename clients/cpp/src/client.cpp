#include <greenroom/client.hpp>

#include <utility>

#include "json.hpp"
#include "session.hpp"

namespace greenroom::client {
namespace {

constexpr std::chrono::seconds usual_long_poll{30};

/// How long a node may hold a call with this body.
duration wait_in(const std::string& body) {
  const msgpack::object_handle parsed = msgpack::unpack(body.data(), body.size());
  std::optional<duration> wait;
  bool is_long_poll = false;
  try {
    each_field(parsed.get(), [&](std::string_view name, const msgpack::object& value) {
      if (name == "wait") wait = seconds_of(value);
      if (name == "after_version") is_long_poll = true;
    });
  } catch (const msgpack::type_error&) {
    return {};  // The node says what is wrong with it.
  }
  return wait.value_or(is_long_poll ? usual_long_poll : duration{});
}

object_packer body_about(session& inside, std::string_view id) {
  return object_packer{inside.new_body()}.add("id", id);
}

/// For a hall or a party.
object_packer removal_from(session& inside, const auto& seen, std::string_view player_id,
                           std::string_view target_id) {
  return body_about(inside, seen.id)
      .add("version", seen.version)
      .add_unless_empty("target_id", target_id)
      .add_unless_empty("player_id", player_id);
}

}  // namespace

loop::loop() : reactor_{std::make_shared<reactor>()} {}

void loop::poll(duration longest) {
  // A handler may destroy this loop.
  const std::shared_ptr<reactor> kept = reactor_;
  kept->run(longest);
}

connection::connection(options chosen, const loop& driver)
    : loop_{driver}, session_{std::make_unique<session>(*loop_.reactor_, std::move(chosen))} {}

connection::connection(connection&&) noexcept = default;

connection::~connection() {
  if (!session_) return;
  session_->close();
  loop_.reactor_->retire(std::move(session_));
}

std::string connection::find_match(const ticket_request& request, handler<match> found,
                                   search_handlers meanwhile) {
  return session_->find_match(request, std::move(found), std::move(meanwhile));
}

void connection::wait_for_match(const std::string& ticket_id, handler<match> found,
                                search_handlers meanwhile) {
  session_->wait_for_match(ticket_id, std::move(found), std::move(meanwhile));
}

std::string connection::create_ticket(const ticket_request& request, handler<ticket> done) {
  return session_->create(request, std::move(done));
}

void connection::get_ticket(std::string_view id, handler<ticket> done) {
  body_about(*session_, id);
  session_->start("get_ticket", {std::move(done)});
}

void connection::cancel_ticket(std::string_view id, handler<ticket> done) {
  session_->cancel(id, std::move(done));
}

void connection::accept(const ticket& checked, std::string_view player_id, handler<ticket> done) {
  session_->answer_check("accept_ticket", checked, player_id, std::move(done));
}

void connection::decline(const ticket& checked, std::string_view player_id, handler<ticket> done) {
  session_->answer_check("decline_ticket", checked, player_id, std::move(done));
}

void connection::get_match(std::string_view id, handler<match> done) {
  body_about(*session_, id);
  session_->start("get_match", {std::move(done)});
}

void connection::leave_match(std::string_view id, const seat& leaver, handler<match> done) {
  body_about(*session_, id).add("player_id", leaver.id).add("ticket_id", leaver.ticket_id);
  session_->start("leave_match", {std::move(done)});
}

void connection::bar_from_match(std::string_view id, const seat& leaver, handler<match> done) {
  body_about(*session_, id)
      .add("player_id", leaver.id)
      .add("ticket_id", leaver.ticket_id)
      .add("bar", true);
  session_->start("leave_match", {std::move(done)});
}

void connection::set_backfill(std::string_view id, bool open, handler<match> done) {
  body_about(*session_, id).add("open", open);
  session_->start("set_backfill", {std::move(done)});
}

void connection::report_result(std::string_view id, const match_result& result,
                               handler<match> done) {
  body_about(*session_, id)
      .add("void", result.is_void)
      .add_unless_empty("ranks", result.ranks)
      .add_unless_empty("leavers", result.leavers)
      .add_json("data", result.data.empty() ? std::nullopt : std::optional{result.data});
  session_->start("report_result", {std::move(done)});
}

void connection::get_hall(std::string_view id, handler<hall> done) {
  body_about(*session_, id);
  session_->start("get_hall", {std::move(done)});
}

void connection::start_hall(const hall& seen, std::string_view player_id, handler<match> done) {
  body_about(*session_, seen.id).add("round", seen.round).add_unless_empty("player_id", player_id);
  session_->start("start_hall", {std::move(done)});
}

void connection::remove_from_hall(const hall& seen, std::string_view player_id,
                                  std::string_view target_id, handler<hall> done) {
  removal_from(*session_, seen, player_id, target_id);
  session_->start("remove_from_hall", {std::move(done)});
}

void connection::bar_from_hall(const hall& seen, std::string_view player_id,
                               std::string_view target_id, handler<hall> done) {
  removal_from(*session_, seen, player_id, target_id).add("bar", true);
  session_->start("remove_from_hall", {std::move(done)});
}

void connection::update_hall(std::string_view id, std::string_view player_id,
                             const hall_change& change, handler<hall> done) {
  body_about(*session_, id)
      .add_unless_empty("player_id", player_id)
      .add_json("settings", change.settings)
      .add_if_given("master", change.master)
      .add_if_given("locked", change.locked);
  session_->start("update_hall", {std::move(done)});
}

void connection::update_hall_member(std::string_view id, std::string_view player_id,
                                    const hall_member_change& change, handler<hall> done) {
  body_about(*session_, id)
      .add_unless_empty("player_id", player_id)
      .add_if_given("idols", change.idols)
      .add_if_given("team", change.team)
      .add_if_given("ready", change.ready)
      .add_json("data", change.data);
  session_->start("update_hall_member", {std::move(done)});
}

std::string connection::create_party(const party_entry& entry, handler<party> done,
                                     std::string id) {
  if (id.empty()) id = new_id('p');
  body_about(*session_, id).add("player", entry.player).add_if_given("lease", entry.lease);
  session_->start("create_party", {std::move(done), call_purpose::create});
  return id;
}

void connection::join_party(std::string_view code, const party_entry& entry, handler<party> done) {
  object_packer{session_->new_body()}
      .add("code", code)
      .add("player", entry.player)
      .add_if_given("lease", entry.lease);
  session_->start("join_party", {std::move(done), call_purpose::create});
}

void connection::get_party(std::string_view id, handler<party> done) {
  body_about(*session_, id);
  session_->start("get_party", {std::move(done)});
}

void connection::update_party_member(std::string_view id, std::string_view player_id,
                                     const party_member_change& change, handler<party> done) {
  body_about(*session_, id)
      .add_unless_empty("player_id", player_id)
      .add_if_given("roles", change.roles)
      .add_if_given("idols", change.idols)
      .add_if_given("blocks", change.blocks)
      .add_if_given("latency", change.latency)
      .add_if_given("attributes", change.attributes)
      .add_if_given("rating", change.rating)
      .add_if_given("ratings", change.ratings)
      .add_if_given("ready", change.ready)
      .add_json("data", change.data);
  session_->start("update_party_member", {std::move(done)});
}

void connection::hand_over_party(std::string_view id, std::string_view player_id,
                                 std::string_view leader_id, handler<party> done) {
  body_about(*session_, id).add_unless_empty("player_id", player_id).add("leader", leader_id);
  session_->start("update_party", {std::move(done)});
}

void connection::remove_from_party(const party& seen, std::string_view player_id,
                                   std::string_view target_id, handler<party> done) {
  removal_from(*session_, seen, player_id, target_id);
  session_->start("remove_from_party", {std::move(done)});
}

void connection::bar_from_party(const party& seen, std::string_view player_id,
                                std::string_view target_id, handler<party> done) {
  removal_from(*session_, seen, player_id, target_id).add("bar", true);
  session_->start("remove_from_party", {std::move(done)});
}

void connection::get_player(std::string_view id, handler<player_status> done) {
  body_about(*session_, id);
  session_->start("get_player", {std::move(done)});
}

void connection::get_queues(handler<std::vector<queue>> done) {
  [[maybe_unused]] const object_packer no_fields{session_->new_body()};
  session_->start("get_queues", {std::move(done)});
}

void connection::set_queue(const queue& change, handler<std::vector<queue>> done) {
  object_packer{session_->new_body()}
      .add("mode", change.mode)
      .add("state", queue_states.at(static_cast<std::size_t>(change.state)))
      .add_unless_empty("region", change.region)
      .add_unless_empty("message", change.message);
  session_->start("set_queue", {std::move(done)});
}

void connection::list_tickets(const ticket_filter& filter, handler<ticket_page> done) {
  object_packer{session_->new_body()}
      .add_unless_empty("mode", filter.mode)
      .add_unless_empty("region", filter.region)
      .add_if_given("older_than", filter.older_than)
      .add_unless_empty("cursor", filter.cursor)
      .add_if_given("limit", filter.limit);
  session_->start("list_tickets", {std::move(done)});
}

void connection::excuse_ticket(std::string_view id, handler<ticket> done) {
  body_about(*session_, id).add("penalty", false);
  session_->start("cancel_ticket", {std::move(done)});
}

void connection::ban_player(std::string_view id, const ban& terms, handler<player_status> done) {
  body_about(*session_, id)
      .add_if_given("for", terms.length)
      .add_unless_empty("modes", terms.modes)
      .add_unless_empty("reason", terms.reason);
  session_->start("ban_player", {std::move(done)});
}

void connection::unban_player(std::string_view id, handler<player_status> done) {
  body_about(*session_, id);
  session_->start("unban_player", {std::move(done)});
}

void connection::set_cooldown(std::string_view id, duration length, handler<player_status> done) {
  body_about(*session_, id).add("for", length);
  session_->start("set_cooldown", {std::move(done)});
}

void connection::lift_cooldown(std::string_view id, handler<player_status> done) {
  body_about(*session_, id);
  session_->start("lift_cooldown", {std::move(done)});
}

void connection::get_history(std::string_view player_id, const history_filter& filter,
                             handler<history_page> done) {
  body_about(*session_, player_id)
      .add_unless_empty("since", filter.since)
      .add_unless_empty("cursor", filter.cursor)
      .add_if_given("limit", filter.limit);
  session_->start("get_history", {std::move(done)});
}

void connection::erase_player(std::string_view id, handler<erasure> done) {
  body_about(*session_, id);
  session_->start("erase_player", {std::move(done)});
}

void connection::follow(const subject& what) {
  session_->follow(what, call_purpose::follow);
}

void connection::unfollow(const subject& what) {
  session_->follow(what, call_purpose::unfollow);
}

void connection::call(std::string_view op, std::string_view body, handler<std::string> done) {
  std::string& packed = session_->new_body();
  pack_json(packed, body, "the body");
  session_->start(op, {std::move(done)}, wait_in(packed));
}

void connection::verify_join_token(std::string token, std::string match_id,
                                   handler<join_claims> done) {
  session_->verifier().verify(std::move(token), std::move(match_id), std::move(done));
}

void connection::set_token(std::string token) {
  session_->socket().set_token(std::move(token));
}

void connection::go_home() {
  session_->socket().go_home();
}

std::size_t connection::node() const {
  return session_->socket().node();
}

std::size_t connection::open_calls() const {
  return session_->socket().open_calls();
}

}  // namespace greenroom::client
