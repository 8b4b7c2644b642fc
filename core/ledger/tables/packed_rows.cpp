// The bytes are the page's origins, the size of its list of lengths, that list, and the rows. A row
// is its fields one after another. A number takes a byte for each seven bits, and a wide one is the
// place of the nearest origin together with its distance from there.

#include "core/ledger/tables/packed_rows.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "core/ledger/tables/event_feed.hpp"
#include "core/ledger/tables/match_table.hpp"
#include "core/ledger/tables/rating_table.hpp"
#include "core/ledger/tables/ticket_table.hpp"

namespace greenroom {
namespace {

constexpr unsigned origin_bits = 4;
/// In place of an origin: the number follows as it is.
constexpr std::uint64_t no_origin = (1U << origin_bits) - 1;
constexpr unsigned bits_in_a_byte = 7;
constexpr std::uint64_t more_follows = 1U << bits_in_a_byte;

/// The first is zero, and is not stored.
struct page_origins {
  std::array<std::uint64_t, no_origin> values{};
  std::size_t count = 1;
};

/// Small on both sides of zero.
std::uint64_t folded(std::uint64_t difference) {
  return (difference << 1U) ^ (0 - (difference >> 63U));
}

std::uint64_t unfolded(std::uint64_t distance) {
  return (distance >> 1U) ^ (0 - (distance & 1U));
}

template <class Value>
concept is_number = std::is_integral_v<Value> || std::is_enum_v<Value>;

template <class Value>
concept is_list = requires(Value list) { list.resize(0); };

template <class Value>
concept is_map = requires { typename Value::mapped_type; };

class row_writer {
public:
  row_writer(std::string& bytes, page_origins& origins) : bytes_{bytes}, origins_{origins} {}

  void narrow(std::uint64_t number) {
    for (; number >= more_follows; number >>= bits_in_a_byte)
      bytes_.push_back(static_cast<char>(number | more_follows));
    bytes_.push_back(static_cast<char>(number));
  }

  void whole(std::uint64_t number) {
    bytes_.append(std::bit_cast<std::array<char, sizeof number>>(number).data(), sizeof number);
  }

  template <class Value>
  void add(const Value& value) {
    if constexpr (is_number<Value>) {
      const auto number = static_cast<std::uint64_t>(value);
      sizeof value == sizeof number ? wide(number) : narrow(number);
    } else if constexpr (is_list<Value> || is_map<Value>) {
      narrow(value.size());
      for (const auto& item : value) add(item);
    } else if constexpr (requires { *value; }) {
      narrow(value ? 1 : 0);
      if (value) add(*value);
    } else {
      value.with_fields([this](const auto&... fields) { (this->add(fields), ...); });
    }
  }

  void add(duration span) { add(span.count()); }
  void add(cluster_time time) { add(time.time_since_epoch()); }
  void add(const std::string& text) { add_bytes(text); }
  void add(const shared_bytes& bytes) { add_bytes(bytes.view()); }
  void add(const ticket_body& body) { add(wire_form<ticket_body>::to_wire(body)); }

  void add(double number) {
    constexpr double most_exact = 0x1p53;
    if (!std::signbit(number) && number < most_exact && number == std::floor(number))
      return narrow(static_cast<std::uint64_t>(number) + 1);
    narrow(0);
    whole(std::bit_cast<std::uint64_t>(number));
  }

  template <class Value>
  void add(const added_field<Value>& field) {
    add(field.value);
  }

  template <class Key, class Value>
  void add(const std::pair<Key, Value>& entry) {
    add(entry.first);
    add(entry.second);
  }

  template <class... Kinds>
  void add(const std::variant<Kinds...>& held) {
    narrow(held.index());
    std::visit([this](const auto& kind) { this->add(kind); }, held);
  }

private:
  void add_bytes(std::string_view bytes) {
    narrow(bytes.size());
    bytes_ += bytes;
  }

  void wide(std::uint64_t number) {
    constexpr std::uint64_t near = 1U << 10U;
    constexpr std::uint64_t far = 1U << 17U;
    std::size_t nearest = 0;
    std::uint64_t least = folded(number);
    for (std::size_t place = 1; place < origins_.count && least >= near; ++place) {
      const std::uint64_t distance = folded(number - origins_.values[place]);
      if (distance >= least) continue;
      least = distance;
      nearest = place;
    }
    if (least >= far && origins_.count < no_origin) {
      nearest = origins_.count++;
      origins_.values[nearest] = number;
      least = 0;
    }
    if (least <= UINT64_MAX >> origin_bits) return narrow(least << origin_bits | nearest);
    narrow(no_origin);
    whole(number);
  }

  std::string& bytes_;
  page_origins& origins_;
};

/// Starts at the first of a page's lengths.
class row_reader {
public:
  explicit row_reader(const char* page) : next_{page} {
    const std::uint64_t stored_origins = narrow();
    origins_ = next_;
    next_ += stored_origins * sizeof(std::uint64_t);
    const std::uint64_t bytes_of_lengths = narrow();
    rows = next_ + bytes_of_lengths;
    origin_count = stored_origins + 1;
  }

  std::uint64_t narrow() {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += bits_in_a_byte) {
      const std::uint64_t byte = static_cast<std::uint8_t>(*next_++);
      number |= (byte & (more_follows - 1)) << shift;
      if (byte < more_follows) return number;
    }
  }

  [[nodiscard]] std::uint64_t origin(std::size_t place) const {
    return place == 0 ? 0 : whole_at(origins_ + (place - 1) * sizeof(std::uint64_t));
  }

  void go_to_row(std::size_t slot) {
    const char* row = rows;
    for (; slot > 0; --slot) row += narrow();
    next_ = row;
  }

  template <class Value>
  void read(Value& value) {
    if constexpr (is_number<Value>) {
      value = static_cast<Value>(sizeof value == sizeof(std::uint64_t) ? wide() : narrow());
    } else if constexpr (is_list<Value>) {
      value.resize(narrow());
      for (auto& item : value) read(item);
    } else if constexpr (is_map<Value>) {
      for (std::uint64_t left = narrow(); left > 0; --left) read(value[std::string{bytes()}]);
    } else {
      value.with_fields([this](auto&&... fields) { (this->read(fields), ...); });
    }
  }

  void read(duration& span) { span = duration{static_cast<duration::rep>(wide())}; }
  void read(cluster_time& time) {
    time = cluster_time{duration{static_cast<duration::rep>(wide())}};
  }
  void read(std::string& text) { text = bytes(); }
  void read(ticket_body& body) { body = wire_form<ticket_body>::from_wire(shared_bytes{bytes()}); }

  void read(shared_bytes& shared) {
    if (const std::string_view found = bytes(); !found.empty()) shared = shared_bytes{found};
  }

  void read(double& number) {
    const std::uint64_t small = narrow();
    number = small > 0 ? static_cast<double>(small - 1) : std::bit_cast<double>(whole());
  }

  template <class Value>
  void read(added_field<Value>& field) {
    read(field.value);
  }

  template <class Value>
  void read(std::optional<Value>& value) {
    if (narrow() != 0) read(value.emplace());
  }

  template <class Value>
  void read(std::shared_ptr<Value>& value) {
    if (narrow() != 0) read(*(value = std::make_shared<Value>()));
  }

  template <class... Kinds>
  void read(std::variant<Kinds...>& held) {
    const std::uint64_t wanted = narrow();
    std::size_t index = 0;
    ((index++ == wanted ? read(held.template emplace<Kinds>()) : void()), ...);
  }

  const char* rows = nullptr;
  std::size_t origin_count = 0;

private:
  static std::uint64_t whole_at(const char* place) {
    std::uint64_t number = 0;
    std::memcpy(&number, place, sizeof number);
    return number;
  }

  std::uint64_t whole() { return whole_at(std::exchange(next_, next_ + sizeof(std::uint64_t))); }

  std::uint64_t wide() {
    const std::uint64_t code = narrow();
    return code == no_origin ? whole() : origin(code & no_origin) + unfolded(code >> origin_bits);
  }

  std::string_view bytes() {
    const std::uint64_t size = narrow();
    return {std::exchange(next_, next_ + size), size};
  }

  const char* next_;
  const char* origins_ = nullptr;
};

}  // namespace

template <class Record>
std::uint64_t packed_rows::repack(std::uint64_t kept,
                                  const std::array<const Record*, slots>& added) {
  page_origins origins;
  std::array<std::string_view, slots> before;
  if (kept != 0) {
    row_reader old{bytes_.view().data()};
    origins.count = old.origin_count;
    for (std::size_t place = 0; place < origins.count; ++place)
      origins.values[place] = old.origin(place);
    for (std::string_view& row : before) {
      row = {old.rows, old.narrow()};
      old.rows += row.size();
    }
  }

  thread_local std::string rows;
  thread_local std::string page;
  rows.clear();
  page.clear();
  std::string lengths;
  std::uint64_t taken = 0;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    const std::uint64_t bit = std::uint64_t{1} << slot;
    const std::size_t start = rows.size();
    if ((kept & bit) != 0) {
      rows += before[slot];
    } else if (added[slot] != nullptr) {
      row_writer{rows, origins}.add(*added[slot]);
      rows.size() - start > most_row_bytes ? rows.resize(start) : void(taken |= bit);
    }
    row_writer{lengths, origins}.narrow(rows.size() - start);
  }

  row_writer out{page, origins};
  out.narrow(origins.count - 1);
  for (std::size_t place = 1; place < origins.count; ++place) out.whole(origins.values[place]);
  out.add(lengths);
  bytes_ = rows.empty() ? shared_bytes{} : shared_bytes{page += rows};
  return taken;
}

template <class Record>
void packed_rows::unpack(std::size_t slot, Record& into) const {
  row_reader in{bytes_.view().data()};
  in.go_to_row(slot);
  in.read(into);
}

template <class Record>
using page_of_rows = const std::array<const Record*, packed_rows::slots>&;

template std::uint64_t packed_rows::repack(std::uint64_t, page_of_rows<event_record>);
template std::uint64_t packed_rows::repack(std::uint64_t, page_of_rows<match_record>);
template std::uint64_t packed_rows::repack(std::uint64_t, page_of_rows<rating_record>);
template std::uint64_t packed_rows::repack(std::uint64_t, page_of_rows<ticket_record>);
template void packed_rows::unpack(std::size_t, event_record&) const;
template void packed_rows::unpack(std::size_t, match_record&) const;
template void packed_rows::unpack(std::size_t, rating_record&) const;
template void packed_rows::unpack(std::size_t, ticket_record&) const;

}  // namespace greenroom
