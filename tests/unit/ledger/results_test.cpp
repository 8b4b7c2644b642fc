#include "match_fixture.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

struct rated_duels : match_fixture {
  int tickets = 0;

  rated_duels() {
    change_mode([](mode_rules& mode) { mode.ratings = rating_system::elo; });
  }

  match_id duel(const std::string& one, const std::string& other) {
    const auto ticket_for = [&](const std::string& player) {
      return std::get<ticket_serial>(
          book.apply(creation(std::to_string(++tickets), {player})).subject);
    };
    const ticket_serial first = ticket_for(one);
    return play({first, ticket_for(other)});
  }

  [[nodiscard]] skill skill_of(const std::string& player) const {
    return book.view_player(player).ratings.at("duel");
  }
};

}  // namespace

TEST_CASE_METHOD(rated_duels, "a result counts once, and a wrong one is refused by name") {
  const match_id forming = claim({enqueue("cal"), enqueue("dee")});
  const match_id match = duel("ana", "ben");
  CHECK(book.apply(report_result{forming, {{1, 2}}}).refused == refusal::match_not_started);
  CHECK(book.apply(report_result{match_id{77}, {{1, 2}}}).refused == refusal::unknown_match);
  CHECK(book.apply(report_result{match, {{1, 2, 3}}}).refused == refusal::wrong_rank_count);
  CHECK(book.apply(report_result{match, {{1, 2}, {"eve"}}}).refused == refusal::not_in_match);

  CHECK_FALSE(book.apply(report_result{match, {{1, 2}}}).refused);
  const skill once = skill_of("ana");
  CHECK_FALSE(book.apply(report_result{match, {{1, 2}}}).refused);
  CHECK(book.apply(report_result{match, {{2, 1}}}).refused == refusal::result_conflict);
  CHECK(book.apply(report_result{match, {.is_void = true}}).refused == refusal::result_conflict);

  CHECK(once.rating > skill_of("ben").rating);
  CHECK((skill_of("ana") == once));
  CHECK(book.view(match)->ending->ratings.at(0).after == once.rating);
}

TEST_CASE_METHOD(rated_duels, "results that come together for one player lose no update") {
  const match_id first = duel("ana", "ben");
  const match_id second = duel("ana", "cal");
  std::string both = encode(command{report_result{second, {{1, 2}}}});
  encode_to(both, command{report_result{first, {{1, 2}}}});
  change_members({}, {{incarnation{1}, 0, shared_bytes{both}}});

  CHECK(skill_of("ana").games == 2);
  CHECK(book.view(first)->ending->ratings.at(0).before ==
        book.view(second)->ending->ratings.at(0).after);
}

TEST_CASE_METHOD(rated_duels,
                 "a leaver loses whatever the team did, and a void match rates nobody") {
  book.apply(report_result{duel("cal", "dee"), {.is_void = true}});
  CHECK(book.view_player("cal").ratings.empty());

  const match_id match = duel("ana", "ben");
  book.apply(leave_match{match, "ana", "3"});
  book.apply(report_result{match, {{1, 2}, {"ana"}}});
  const rating_change change = book.view(match)->ending->ratings.at(0);
  CHECK(change.player == "ana");
  CHECK(change.after < change.before);
}

TEST_CASE_METHOD(rated_duels,
                 "imported ratings go to tickets that bring none, and come out in pages") {
  CHECK(book.apply(import_ratings{"other", {{"ana", {1800}}}}).refused == refusal::invalid_request);
  book.apply(import_ratings{"duel", {{"ana", {1800}}, {"ben", {1200}}, {"cal", {1300}}}});

  CHECK(book.view_waiting(enqueue("ana")).request().players[0].ratings.at("duel") == 1800);
  const ratings_view first = book.view_ratings("duel", {}, 2);
  const ratings_view rest = book.view_ratings("duel", first.next.value(), 2);
  CHECK(first.players.size() == 2);
  CHECK(rest.players.at(0).player == "cal");
  CHECK_FALSE(rest.next);
}

}  // namespace greenroom
