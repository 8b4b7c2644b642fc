#include "tests/sim/world/sim_network.hpp"

#include <algorithm>

#include "messages/codec.hpp"
#include "messages/commands.hpp"

namespace greenroom {
namespace {

constexpr moment dial_timeout = 1s;
constexpr std::array both_sides{link_side::dialled, link_side::accepted};

link_side opposite(link_side side) {
  return side == link_side::dialled ? link_side::accepted : link_side::dialled;
}

}  // namespace

link_id sim_network::socket::dial(const std::string& address) {
  return listener_ != nullptr ? network_.connect(*this, std::stoul(address)) : link_id{};
}

void sim_network::socket::send(link_id link, const link_frame& frame) {
  network_.carry(link, *this, frame);
}

void sim_network::socket::close(link_id link) {
  network_.hang_up(link, *this);
}

void sim_network::plug_in(socket& process, link_listener& listener) {
  process.listener_ = &listener;
  listening_[process.machine_] = &process;
  is_dead_[process.machine_] = false;
}

void sim_network::unplug(socket& process, bool machine_is_dead) {
  process.listener_ = nullptr;
  listening_.erase(process.machine_);
  is_dead_[process.machine_] = machine_is_dead;
  for (auto& [link, open] : connections_) {
    if (!machine_is_dead) hang_up(link, process);
    for (end& one : open.ends) {
      if (one.process == &process) one.process = nullptr;
    }
  }
}

link_id sim_network::connect(socket& from, std::size_t to) {
  const link_id link = next_id(last_link_);
  connection& made = connections_[link] = {{end{from.machine_, &from}, end{to}}};
  const moment answered =
      std::max(arrival(made, link_side::accepted), arrival(made, link_side::dialled));

  if (is_dead_[to] || answered > time_.now() + dial_timeout) {
    time_.after(dial_timeout,
                [=, this] { report_closed(link, link_side::dialled, link_end::lost); });
  } else if (!listening_.contains(to)) {
    time_.at(answered, [=, this] { report_closed(link, link_side::dialled, link_end::refused); });
  } else {
    made.ends[number_of(link_side::accepted)].process = listening_.at(to);
  }
  return link;
}

void sim_network::carry(link_id link, const socket& from, const link_frame& frame) {
  link_side to{};
  connection* over = open_at(link, from, to);
  if (over == nullptr) return;

  const auto* sent = std::get_if<submission>(&frame);
  const bool spoil = sent != nullptr && time_.now() < spoil_commits_until_;
  std::string bytes = spoil ? encode(link_frame{with_spoilt_commits(*sent)}) : encode(frame);
  time_.at(arrival(*over, to), [=, bytes = std::move(bytes)] {
    const socket* receiver = over->ends.at(number_of(to)).process;
    if (receiver == nullptr || over->is_cut) return;
    receiver->listener_->received(to, link, decode<link_frame>(bytes));
  });
}

void sim_network::hang_up(link_id link, const socket& from) {
  link_side to{};
  connection* over = open_at(link, from, to);
  if (over == nullptr) return;
  over->ends.at(number_of(opposite(to))).process = nullptr;
  if (time_.one_in(2)) over->is_cut = true;
  time_.at(arrival(*over, to), [=, this] { report_closed(link, to, link_end::lost); });
}

void sim_network::report_closed(link_id link, link_side side, link_end how) {
  const socket* process =
      std::exchange(connections_.at(link).ends.at(number_of(side)).process, nullptr);
  if (process != nullptr) process->listener_->closed(side, link, how);
}

sim_network::connection* sim_network::open_at(link_id link, const socket& process,
                                              link_side& far_side) {
  const auto found = connections_.find(link);
  if (found == connections_.end()) return nullptr;
  for (const link_side side : both_sides) {
    far_side = opposite(side);
    if (found->second.ends.at(number_of(side)).process == &process) return &found->second;
  }
  return nullptr;
}

moment sim_network::arrival(connection& over, link_side at) {
  end& to = over.ends.at(number_of(at));
  const route& way = routes_[{over.ends.at(number_of(opposite(at))).machine, to.machine}];
  const moment delay = time_.now() < way.slow_until ? way.delay : moment{};
  const moment leaves = std::max(time_.now(), way.blocked_until);
  return to.last_arrival = std::max(to.last_arrival, leaves + delay + time_.between(50us, 1ms));
}

void sim_network::block(std::size_t from, std::size_t to, moment until) {
  moment& blocked_until = routes_[{from, to}].blocked_until;
  blocked_until = std::max(blocked_until, until);
}

void sim_network::slow_down(std::size_t from, std::size_t to, moment delay, moment until) {
  routes_[{from, to}].delay = delay;
  routes_[{from, to}].slow_until = until;
}

void sim_network::cut_links_of(std::size_t machine) {
  for (auto& entry : connections_) {
    const link_id link = entry.first;
    connection& open = entry.second;
    if (open.is_cut || std::ranges::count(open.ends, machine, &end::machine) == 0) continue;
    open.is_cut = true;
    for (const link_side side : both_sides) {
      const moment noticed = time_.one_in(3) ? time_.between(0s, 2s) : time_.between(0s, 1ms);
      time_.after(noticed, [=, this] { report_closed(link, side, link_end::lost); });
    }
  }
}

submission sim_network::with_spoilt_commits(submission sent) {
  std::string bytes;
  for (std::string_view rest = sent.commands.view(); !rest.empty();) {
    auto next = decode_next<command>(rest);
    if (const auto* commit = std::get_if<commit_match>(&next);
        commit != nullptr && !time_.one_in(3)) {
      const release_claim release{commit->match, commit->server.has_value(), commit->queue};
      next = time_.one_in(4) ? command{pass_time{}} : command{release};
    }
    encode_to(bytes, next);
  }
  sent.commands = shared_bytes{bytes};
  return sent;
}

}  // namespace greenroom
