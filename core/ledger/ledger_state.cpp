#include "core/ledger/ledger_state.hpp"

#include <algorithm>
#include <utility>

#include "messages/codec.hpp"

namespace greenroom {
namespace {

/// What has to hold before indexes can be built. The checksum vouches for the rest.
void check_references(const ledger_state& state) {
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds) throw decode_error{otherwise};
  };
  const auto require_queue = [&](queue_id queue) {
    require(number_of(queue) < state.nodes.queues().size(), "a queue is unknown");
  };
  require(state.rules != nullptr, "it has no rules");
  require(state.tickets.last < ticket_table::serial_limit, "it has made too many tickets");
  for (const auto& [name, queue] : state.rules->queues) require_queue(queue);
  state.tickets.for_each([&](ticket_serial serial, const ticket_record& ticket) {
    require(serial != ticket_serial{} && serial <= state.tickets.last, "a ticket was never made");
    std::ranges::for_each(ticket.queues, require_queue);
    if (ticket.queue_bytes > 0) require_queue(ticket.home);
  });
}

/// Reads values from a run of parts, of which it holds one or two at a time.
class part_reader {
public:
  explicit part_reader(const snapshot_parts& next_part) : next_part_{next_part} {}

  [[nodiscard]] bool has_ended() {
    while (rest_.empty()) {
      if (!add_part()) return true;
    }
    return false;
  }

  template <class Value>
  Value next() {
    for (;;) {
      try {
        std::string_view unread = rest_;
        auto value = decode_next<Value>(unread);
        rest_ = unread;
        return value;
      } catch (const unknown_field&) {
        throw;
      } catch (const decode_error&) {
        if (!add_part()) throw;
      }
    }
  }

private:
  bool add_part() {
    const std::optional<std::string> part = next_part_();
    if (!part) return false;
    rest_ = held_.erase(0, held_.size() - rest_.size()) += *part;
    return true;
  }

  const snapshot_parts& next_part_;
  std::string held_;
  std::string_view rest_;
};

}  // namespace

std::string encode_snapshot(const ledger_state& state) {
  constexpr std::size_t any_size = 4096;
  std::string bytes;
  encode_snapshot(state, any_size, [&](std::string_view part) { bytes += part; });
  return bytes;
}

void encode_snapshot(const ledger_state& state, std::size_t part_size,
                     const std::function<void(std::string_view)>& take_part) {
  std::string bytes = encode(state);
  const auto pass_on_full_parts = [&] {
    for (; bytes.size() > part_size; bytes.erase(0, part_size)) {
      take_part(std::string_view{bytes}.substr(0, part_size));
    }
  };
  const auto encode_rows = [&](const auto& table) {
    encode_to(bytes, table.size());
    table.for_each([&](auto id, const auto& record) {
      encode_to(bytes, id);
      encode_to(bytes, record);
      pass_on_full_parts();
    });
  };
  stored_tables::for_each_table(encode_rows, state);
  pass_on_full_parts();
  take_part(bytes);
}

ledger_state decode_snapshot(std::string_view bytes) {
  std::optional<std::string> whole{bytes};
  return decode_snapshot_in_parts([&] { return std::exchange(whole, std::nullopt); });
}

ledger_state decode_snapshot_in_parts(const snapshot_parts& next_part) {
  constexpr std::size_t rows_between_packings = 4096;
  part_reader in{next_part};
  auto state = in.next<ledger_state>();
  const auto decode_rows = [&]<class Id, class Record>(paged_table<Id, Record>& table) {
    if (in.has_ended()) return;
    for (auto left = in.next<std::size_t>(); left > 0; --left) {
      const auto id = in.next<Id>();
      if (table.find(id) != nullptr) throw decode_error{"a record is there twice"};
      table.insert(id, in.next<Record>());
      if (left % rows_between_packings == 1) table.pack_all();
    }
  };
  stored_tables::for_each_table(decode_rows, state);
  while (!in.has_ended()) {
    if (in.next<std::size_t>() > 0) {
      throw unknown_field{"it has a table that this build does not know"};
    }
  }
  check_references(state);
  return state;
}

}  // namespace greenroom
