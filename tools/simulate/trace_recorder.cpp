#include "tools/simulate/trace_recorder.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace greenroom {

void trace_recorder::take(const nlohmann::json& event) {
  const std::string type = event.at("type");
  now_ = event.at("time");
  if (type == "ticket_created") {
    const nlohmann::json& request = event.at("request");
    if (request.value("private", false) || request.contains("code")) {
      ++left_out_;
      return;
    }
    end(request.at("id"));
    live_[request.at("id")] = written_ + held_.size();
    held_.push_back({now_, request.dump()});
  } else if (type.starts_with("ticket_") && event.contains("ticket")) {
    const nlohmann::json& ticket = event.at("ticket");
    const std::string id = ticket.at("id");
    const auto live = live_.find(id);
    if (live == live_.end()) return;
    held_[live->second - written_].follow(type, ticket, now_);
    if (type == "ticket_matched" || type == "ticket_cancelled" || type == "ticket_expired") end(id);
  }
}

void trace_recorder::held_row::follow(const std::string& type, const nlohmann::json& ticket,
                                      double now) {
  const auto close_check = [&](check_answer how) {
    if (check_began && !check_took) check_took = now - *check_began;
    answer = how;
  };
  if (type == "ticket_accepting") {
    answer = check_answer::pending;
    check_began = now;
  } else if (type == "ticket_released") {
    answer = check_answer::accepted;
    check_began = check_took = std::nullopt;
  } else if (type == "ticket_reserved" || type == "ticket_matched") {
    close_check(check_answer::accepted);
  } else if (type == "ticket_cancelled" || type == "ticket_expired") {
    const std::string code = ticket.at("reason").at("code");
    const bool was_asked = std::exchange(answer, check_answer::accepted) == check_answer::pending;
    if (code == "declined" && check_began) {
      close_check(check_answer::declined);
    } else if (code == "no_answer" || (code == "lease_expired" && was_asked)) {
      answer = check_answer::no_answer;
    } else if (type == "ticket_cancelled" || code == "lease_expired") {
      cancel_after = now - time;
    }
  }
}

void trace_recorder::end(const std::string& ticket) {
  const auto live = live_.extract(ticket);
  if (live.empty()) return;
  held_[live.mapped() - written_].ended = now_;
  while (!held_.empty() && held_.front().ended) write_first();
}

void trace_recorder::write_the_rest() {
  live_.clear();
  while (!held_.empty()) write_first();
}

void trace_recorder::write_first() {
  const held_row& row = held_.front();
  std::string line = fmt::format(R"({{"time":{:.3f},"seen_for":{:.3f},)", row.time,
                                 std::max(0.0, row.ended.value_or(now_) - row.time));
  if (row.cancel_after) line += fmt::format(R"("cancel_after":{:.3f},)", *row.cancel_after);
  if (row.answer != check_answer::accepted || row.check_took) {
    line += fmt::format(R"("ready_check":"{}",)", to_string(row.answer));
  }
  if (row.check_took) line += fmt::format(R"("ready_check_took":{:.3f},)", *row.check_took);
  write_(fmt::format("{}{}\n", line, std::string_view{row.request}.substr(1)));
  held_.pop_front();
  ++written_;
}

}  // namespace greenroom
