#include "core/ledger/ledger_state.hpp"

#include <algorithm>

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
  for (const auto& [name, queue] : state.rules->queues) require_queue(queue);
  state.tickets.for_each([&](ticket_serial serial, const ticket_record& ticket) {
    require(serial != ticket_serial{} && serial <= state.tickets.last, "a ticket was never made");
    std::ranges::for_each(ticket.queues, require_queue);
  });
}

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
  auto state = decode_next<ledger_state>(bytes);
  const auto decode_rows = [&]<class Id, class Record>(paged_table<Id, Record>& table) {
    if (bytes.empty()) return;
    for (auto left = decode_next<std::size_t>(bytes); left > 0; --left) {
      const auto id = decode_next<Id>(bytes);
      if (table.find(id) != nullptr) throw decode_error{"a record is there twice"};
      table.insert(id, decode_next<Record>(bytes));
    }
  };
  stored_tables::for_each_table(decode_rows, state);
  while (!bytes.empty()) {
    if (decode_next<std::size_t>(bytes) > 0) {
      throw unknown_field{"it has a table that this build does not know"};
    }
  }
  check_references(state);
  return state;
}

}  // namespace greenroom
