#include "tools/simulate/trace_recorder.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace greenroom {

void trace_recorder::take(const nlohmann::json& event) {
  const std::string type = event.at("type");
  const double time = event.at("time");
  if (type == "ticket_created") {
    const nlohmann::json& request = event.at("request");
    if (request.value("private", false) || request.contains("code")) {
      ++left_out_;
      return;
    }
    end(request.at("id"), std::nullopt);
    live_[request.at("id")] = written_ + held_.size();
    held_.push_back({time, request.dump()});
  } else if (type == "ticket_matched" || type == "ticket_cancelled" || type == "ticket_expired") {
    const nlohmann::json& ticket = event.at("ticket");
    const bool gave_up =
        type == "ticket_cancelled" ||
        (type == "ticket_expired" && ticket.at("reason").at("code") == "lease_expired");
    end(ticket.at("id"), gave_up ? std::optional{time} : std::nullopt);
  }
}

void trace_recorder::end(const std::string& ticket, std::optional<double> gave_up_at) {
  const auto live = live_.extract(ticket);
  if (live.empty()) return;
  held_row& row = held_[live.mapped() - written_];
  row.has_ended = true;
  if (gave_up_at) row.cancel_after = *gave_up_at - row.time;
  while (!held_.empty() && held_.front().has_ended) write_first();
}

void trace_recorder::write_the_rest() {
  live_.clear();
  while (!held_.empty()) write_first();
}

void trace_recorder::write_first() {
  const held_row& row = held_.front();
  write_(fmt::format(
      "{{\"time\":{:.3f},{}{}\n", row.time,
      row.cancel_after ? fmt::format("\"cancel_after\":{:.3f},", *row.cancel_after) : "",
      std::string_view{row.request}.substr(1)));
  held_.pop_front();
  ++written_;
}

}  // namespace greenroom
