#include "node/journal/etcd_journal.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

namespace greenroom {
namespace {

using nlohmann::json;

constexpr journal_position past_every_position = std::numeric_limits<journal_position>::max();

// Some versions refuse a reply of more than 4 MiB, which three of the largest batches stay under.
constexpr std::uint64_t fewest_per_page = 3;
constexpr std::uint64_t most_per_page = 128;
constexpr std::uint64_t etcd_page_bytes = std::uint64_t{512} << 10;

constexpr std::uint64_t keys_per_delete = 1000;
constexpr duration archive_allowance = 2s;
constexpr std::size_t bytes_per_millisecond = 1024;

constexpr std::uint64_t default_quota = std::uint64_t{2} << 30;
constexpr duration between_quota_reads = 1min;
constexpr duration between_alarm_lifts = 5s;
constexpr duration compaction_allowance = 30s;
constexpr duration defragment_timeout = 2min;

/// The gateway spells all keys and values in base64.
std::string to_gateway(std::string_view bytes) {
  return absl::Base64Escape({bytes.data(), bytes.size()});
}

struct stored_pair {
  std::string key;
  std::string value;
};

/// The gateway leaves out whatever is empty, false or zero.
std::vector<stored_pair> pairs_in(const json& range_reply) {
  std::vector<stored_pair> pairs;
  if (!range_reply.contains("kvs")) return pairs;
  for (const json& found : range_reply["kvs"]) {
    stored_pair& pair = pairs.emplace_back();
    absl::Base64Unescape(found.value("key", ""), &pair.key);
    absl::Base64Unescape(found.value("value", ""), &pair.value);
  }
  return pairs;
}

std::vector<stored_pair> pairs_in(const json& transaction_reply, std::size_t step) {
  return pairs_in(transaction_reply.at("responses").at(step).at("response_range"));
}

json one_key(std::string_view key) {
  return {{"key", to_gateway(key)}};
}

json key_range(std::string_view first, std::string_view end) {
  return {{"key", to_gateway(first)}, {"range_end", to_gateway(end)}};
}

json key_and_value(std::string_view key, std::string_view value) {
  return {{"key", to_gateway(key)}, {"value", to_gateway(value)}};
}

json first_key_of(json range) {
  range.update({{"limit", 1}, {"keys_only", true}});
  return range;
}

json is_absent(json keys) {
  keys.update({{"target", "CREATE"}, {"create_revision", 0}});
  return keys;
}

json holds(std::string_view key, std::string_view value) {
  json comparison = key_and_value(key, value);
  comparison["target"] = "VALUE";
  return comparison;
}

json get_step(json keys) {
  return {{"request_range", std::move(keys)}};
}

json put_step(std::string_view key, std::string_view value) {
  return {{"request_put", key_and_value(key, value)}};
}

json delete_step(json keys) {
  return {{"request_delete_range", std::move(keys)}};
}

std::string_view last_segment(std::string_view key) {
  return key.substr(key.rfind('/') + 1);
}

}  // namespace

etcd_journal::etcd_journal(etcd_client client, std::string_view prefix)
    : etcd_{std::move(client)},
      root_{fmt::format("/{}/", prefix)},
      head_key_{root_ + "head"},
      page_batches_{fewest_per_page} {}

std::string etcd_journal::key(std::string_view table, journal_position position) const {
  return fmt::format("{}{}/{:020}", root_, table, position);
}

std::string etcd_journal::part_key(journal_position snapshot, std::uint32_t part) const {
  return fmt::format("{}/{:010}", key("parts", snapshot), part);
}

json etcd_journal::below(std::string_view table, journal_position end) const {
  return key_range(key(table, 0), key(table, end));
}

std::uint64_t etcd_journal::number_in(std::string_view text) const {
  std::uint64_t number = 0;
  if (!absl::SimpleAtoi({text.data(), text.size()}, &number)) {
    etcd_.fail(fmt::format("it is damaged, or another program writes under {}", root_));
  }
  return number;
}

json etcd_journal::parts_of(journal_position snapshot) const {
  return key_range(key("parts", snapshot), key("parts", snapshot + 1));
}

bool etcd_journal::append(journal_position position, std::string_view bytes) {
  try {
    return append_after_head(position, bytes);
  } catch (const journal_error& error) {
    if (absl::StrContains(error.what(), "space exceeded")) lift_space_alarm();
    throw;
  }
}

bool etcd_journal::append_after_head(journal_position position, std::string_view bytes) {
  const json follows_head = position == 1
                                ? json::array({is_absent(one_key(head_key_)),
                                               is_absent(below("batches", past_every_position))})
                                : json::array({holds(head_key_, std::to_string(position - 1))});
  const std::string batch_key = key("batches", position);
  const json reply = etcd_.call(
      "kv/txn",
      {{"compare", follows_head},
       {"success", {put_step(head_key_, std::to_string(position)), put_step(batch_key, bytes)}},
       {"failure", json::array({get_step(one_key(batch_key))})}},
      duration{bytes.size() / bytes_per_millisecond});
  if (reply.value("succeeded", false)) return true;

  // A try that timed out may have got there before the one that was refused.
  const std::vector<stored_pair> there = pairs_in(reply, 0);
  return etcd_.repeated() && !there.empty() && there.front().value == bytes;
}

journal_page etcd_journal::read(journal_position first) {
  // If this call fails, the page may have been too large, so the next one asks for little.
  const std::uint64_t wanted = std::exchange(page_batches_, fewest_per_page);
  const json reply = etcd_.call(
      "kv/txn",
      {{"compare", json::array({is_absent(one_key(head_key_))})},
       {"success", json::array({get_step(first_key_of(below("batches", past_every_position)))})},
       {"failure",
        {get_step(one_key(head_key_)),
         get_step(key_range(key("batches", first), key("batches", first + wanted)))}}});
  if (reply.value("succeeded", false)) {
    if (!pairs_in(reply, 0).empty()) etcd_.fail("it is damaged: the head is missing");
    return {};
  }

  journal_page page{.head = number_in(pairs_in(reply, 0).at(0).value)};
  std::uint64_t largest = 1;
  for (stored_pair& batch : pairs_in(reply, 1)) {
    if (batch.key != key("batches", first + page.batches.size())) break;
    largest = std::max(largest, batch.value.size());
    page.batches.push_back(std::move(batch.value));
  }
  const std::uint64_t grown = page.batches.size() == wanted ? 4 * wanted : wanted;
  page_batches_ =
      std::clamp(std::min(grown, etcd_page_bytes / largest), fewest_per_page, most_per_page);
  return page;
}

void etcd_journal::save_part(journal_position snapshot, std::uint32_t part,
                             std::string_view bytes) {
  etcd_.call("kv/put", key_and_value(part_key(snapshot, part), bytes), archive_allowance);
}

bool etcd_journal::save_manifest(const snapshot_manifest& manifest) {
  const std::string first = part_key(manifest.position, 0);
  const json parts = etcd_.call(
      "kv/range", first_key_of(key_range(first, part_key(manifest.position, manifest.parts))),
      archive_allowance);
  if (manifest.parts == 0 || number_in(parts.value("count", "0")) != manifest.parts) return false;

  // A snapshot's parts are dropped together, so if the first is the same one, all are still there.
  json is_same = is_absent(one_key(first));
  is_same["create_revision"] = parts.at("kvs").at(0).at("create_revision");
  const json listing =
      put_step(key("manifests", manifest.position), std::to_string(manifest.parts));
  return etcd_
      .call("kv/txn", {{"compare", json::array({is_same})}, {"success", json::array({listing})}})
      .value("succeeded", false);
}

void etcd_journal::drop_unfinished(journal_position position) {
  json revision;
  for (journal_position snapshot = 0; snapshot < position; ++snapshot) {
    const json rest = key_range(key("parts", snapshot), key("parts", position));
    const auto next = pairs_in(etcd_.call("kv/range", first_key_of(rest), archive_allowance));
    if (next.empty()) break;
    const std::string_view part = next.front().key;
    snapshot = number_in(last_segment(part.substr(0, part.rfind('/'))));
    const json reply =
        etcd_.call("kv/txn",
                   {{"compare", json::array({is_absent(one_key(key("manifests", snapshot)))})},
                    {"success", json::array({delete_step(parts_of(snapshot))})}},
                   archive_allowance);
    if (reply.value("succeeded", false)) revision = reply.at("header").at("revision");
  }
  if (!revision.is_null()) compact(revision);
}

std::vector<snapshot_manifest> etcd_journal::manifests() {
  std::vector<snapshot_manifest> found;
  for (const auto& [name, parts] :
       pairs_in(etcd_.call("kv/range", below("manifests", past_every_position)))) {
    found.push_back({number_in(last_segment(name)), static_cast<std::uint32_t>(number_in(parts))});
  }
  return found;
}

std::optional<std::string> etcd_journal::load_part(journal_position snapshot, std::uint32_t part) {
  std::vector<stored_pair> found =
      pairs_in(etcd_.call("kv/range", one_key(part_key(snapshot, part))));
  if (found.empty()) return std::nullopt;
  return std::move(found.front().value);
}

void etcd_journal::trim(journal_position position) {
  if (position == 0) return;
  etcd_.call("kv/deleterange", below("manifests", position));
  trim_batches(position);
  const json last = etcd_.call("kv/deleterange", below("parts", position), archive_allowance);

  // Deleted keys, and every old value of the head, take up space until history is compacted.
  compact(last.at("header").at("revision"));
}

void etcd_journal::compact(const json& revision) {
  etcd_.call("kv/compaction", {{"revision", revision}, {"physical", true}}, compaction_allowance);
}

journal_space etcd_journal::space() {
  const json status = etcd_.call("maintenance/status", json::object());
  // Before etcd 3.6 only the metrics give the quota, and they are too long to read each time.
  if (const auto now = std::chrono::steady_clock::now(); now >= read_quota_at_) {
    const double given = etcd_.metric("etcd_server_quota_backend_bytes").value_or(0);
    quota_ = given > 0 ? static_cast<std::uint64_t>(given) : default_quota;
    read_quota_at_ = now + between_quota_reads;
  }
  return {.used = number_in(status.value("dbSizeInUse", "0")), .limit = quota_};
}

void etcd_journal::check_rights() {
  try {
    compact(1);
  } catch (const journal_error& error) {
    if (!absl::StrContains(error.what(), "permission denied")) throw;
    throw missing_right{
        "etcd does not let this user compact its history, so it would fill up. Grant the root "
        "role, with `etcdctl user grant-role USER root`"};
  }
}

/// Once its file has reached the quota, etcd refuses writes until it is told to go on, even if most
/// of that file is free or is history that nobody reads.
void etcd_journal::lift_space_alarm() {
  constexpr double most_in_use = 0.9;
  if (std::chrono::steady_clock::now() < lift_alarm_at_) return;
  lift_alarm_at_ = std::chrono::steady_clock::now() + between_alarm_lifts;
  read_quota_at_ = {};
  // etcd's count of what is in use can lag until its next write. Defragmenting corrects it.
  const std::string revision =
      etcd_.call("kv/range", one_key(head_key_)).at("header").at("revision");
  if (revision != defragmented_revision_) {
    spdlog::warn("etcd has reached its quota; defragmenting it");
    compact(revision);
    etcd_.call_every_member("maintenance/defragment", defragment_timeout);
    defragmented_revision_ = revision;
  }
  const auto [used, quota] = space();
  if (static_cast<double>(used) > most_in_use * static_cast<double>(quota)) return;

  for (json alarm :
       etcd_.call("maintenance/alarm", json::object()).value("alarms", json::array())) {
    if (alarm.value("alarm", "") != "NOSPACE") continue;
    alarm["action"] = "DEACTIVATE";
    etcd_.call("maintenance/alarm", alarm);
  }
}

void etcd_journal::trim_batches(journal_position end) {
  for (;;) {
    const std::vector<stored_pair> oldest =
        pairs_in(etcd_.call("kv/range", first_key_of(below("batches", end)), archive_allowance));
    if (oldest.empty()) return;
    const journal_position first = number_in(last_segment(oldest.front().key));
    etcd_.call("kv/deleterange", below("batches", std::min(first + keys_per_delete, end)),
               archive_allowance);
  }
}

}  // namespace greenroom
