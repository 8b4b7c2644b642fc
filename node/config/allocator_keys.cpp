#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "node/config/value_readers.hpp"
#include "node/system/http_client.hpp"

namespace greenroom {
namespace {

constexpr std::uint64_t most_allocator_calls = 4096;
constexpr std::size_t longest_label = 63;
constexpr std::size_t longest_label_prefix = 253;
constexpr std::array<std::string_view, 3> agones_keys{"namespace", "selector", "no_server_status"};

/// A region's own keys, over those that the mode's regions share.
struct allocator_table {
  const setting& shared;
  const setting* own;
  const std::vector<std::string>& regions;

  /// A region may bear the name of a key.
  [[nodiscard]] const setting* find(std::string_view key) const {
    const setting* common = shared.find(key);
    if (common && common->is_table() && std::ranges::count(regions, key) > 0) common = nullptr;
    const setting* special = own != nullptr ? own->find(key) : nullptr;
    return special != nullptr ? special : common;
  }
  [[nodiscard]] const setting& place() const { return own != nullptr ? *own : shared; }
};

bool is_kubernetes_name(std::string_view text, std::size_t longest) {
  const auto is_allowed = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  return !text.empty() && text.size() <= longest && absl::ascii_isalnum(text.front()) &&
         absl::ascii_isalnum(text.back()) && std::ranges::all_of(text, is_allowed);
}

std::map<std::string, std::string> read_selector(const setting& table) {
  std::map<std::string, std::string> labels;
  for (const setting& label : table.entries()) {
    if (label.is_table()) label.reject(R"(a label with a dot needs quotes: "agones.dev/fleet")");
    const std::string_view key = label.key();
    const std::size_t slash = key.find('/');
    if (!is_kubernetes_name(key.substr(slash + 1), longest_label) ||
        !is_kubernetes_name(key.substr(0, slash), longest_label_prefix) ||
        !is_kubernetes_name(label.text(), longest_label)) {
      label.reject("is not a Kubernetes label: letters and digits, with - _ or . between them");
    }
    labels[label.key()] = label.text();
  }
  return labels;
}

void read_agones_keys(const allocator_table& table, allocator_rules& rules) {
  if (const setting* space = table.find("namespace")) rules.agones_namespace = space->name();
  if (const setting* selector = table.find("selector")) rules.selector = read_selector(*selector);
  if (const setting* status = table.find("no_server_status")) {
    rules.no_server_status = static_cast<std::uint16_t>(status->whole(400, 599));
  }
}

std::optional<allocator_rules> read_allocator(const allocator_table& table) {
  allocator_rules rules;
  const setting* kind = table.find("kind");
  const setting* url = table.find("url");
  if (const setting* timeout = table.find("timeout")) rules.timeout = timeout->span(1ms);
  if (const setting* start = table.find("start_timeout")) rules.start_timeout = start->span(1ms);
  if (const setting* most = table.find("max_calls")) {
    rules.max_calls = static_cast<std::uint32_t>(most->whole(1, most_allocator_calls));
  }
  if (const setting* file = table.find("ca_file")) rules.ca_file = file->text();
  if (const setting* file = table.find("cert_file")) rules.cert_file = file->text();
  if (const setting* file = table.find("key_file")) rules.key_file = file->text();
  allocator_rules agones = rules;
  read_agones_keys(table, agones);
  table.shared.reject_unknown_keys();
  table.place().reject_unknown_keys();

  if (kind == nullptr) table.place().reject(R"(needs a kind: "webhook", "agones" or "none")");
  const std::size_t chosen = kind->one_of({"webhook", "agones", "none"});
  if (chosen == 2) return std::nullopt;
  if (static_cast<allocator_kind>(chosen) == allocator_kind::agones) {
    rules = agones;
    rules.kind = allocator_kind::agones;
  } else if (kind == table.place().find("kind")) {
    for (const std::string_view key : agones_keys) {
      const setting* stray = table.place().find(key);
      if (stray && stray == table.find(key)) stray->reject(R"(is only for kind = "agones")");
    }
  }

  if (url == nullptr) table.place().reject("needs the key url");
  rules.url = url->text();
  const std::optional<http_url> parts = parse_http_url(rules.url);
  if (!parts) url->reject("must be a URL that begins with http:// or https://");
  if (rules.cert_file.empty() != rules.key_file.empty()) {
    table.place().reject("needs both cert_file and key_file, or neither");
  }
  if (parts->scheme == "http" && !(rules.cert_file.empty() && rules.ca_file.empty())) {
    url->reject("must begin with https://, or the certificates would not be used");
  }
  return rules;
}

void print_allocator(const std::string& prefix, const allocator_rules* rules, printed_keys& out) {
  if (rules == nullptr) return out.add(prefix + "kind", "none");
  out.add(prefix + "kind", rules->kind == allocator_kind::agones ? "agones" : "webhook");
  out.add(prefix + "url", rules->url);
  const std::string origin = parse_http_url(rules->url).value_or(http_url{}).origin;
  out.back().public_value = toml_string(origin == rules->url ? origin : origin + "/...");
  out.add(prefix + "timeout", rules->timeout);
  out.add(prefix + "start_timeout", rules->start_timeout);
  out.add(prefix + "max_calls", rules->max_calls);
  out.add(prefix + "ca_file", rules->ca_file);
  out.add(prefix + "cert_file", rules->cert_file);
  out.add(prefix + "key_file", rules->key_file);
  if (rules->kind != allocator_kind::agones) return;
  out.add(prefix + "namespace", rules->agones_namespace);
  out.add(prefix + "selector", rules->selector);
  out.add(prefix + "no_server_status", rules->no_server_status);
}

}  // namespace

void read_allocators(const setting& table, mode_rules& mode) {
  if (table.is_turned_off()) return;
  const auto own_keys = [&](const std::string& region) {
    const setting* own = table.find(region);
    return own != nullptr && own->is_table() ? own : nullptr;
  };
  // Makes every region a known key before the first of them rejects the unknown ones.
  const bool by_region = std::ranges::count_if(mode.regions, own_keys) > 0;
  for (const std::string& region : mode.regions) {
    const allocator_table keys{table, own_keys(region), mode.regions};
    if (by_region && keys.own == nullptr && keys.find("kind") == nullptr) {
      table.reject(fmt::format(
          R"(has nothing for the region "{}"; kind = "none" gives it no servers)", region));
    }
    if (const auto rules = read_allocator(keys)) mode.allocators[region] = *rules;
  }
}

void print_allocators(const mode_rules& mode, printed_keys& out) {
  if (mode.allocators.empty()) return;
  const allocator_rules& first = mode.allocators.begin()->second;
  const bool is_shared = std::ranges::all_of(mode.regions, [&](const std::string& region) {
    const allocator_rules* own = mode.allocator_in(region);
    // A shared selector would be read as the keys of a region of that name.
    return own != nullptr && *own == first && region != "selector";
  });
  if (is_shared) return print_allocator("allocator.", &first, out);
  for (const std::string& region : mode.regions) {
    print_allocator(fmt::format("allocator.{}.", toml_key(region)), mode.allocator_in(region), out);
  }
}

}  // namespace greenroom
