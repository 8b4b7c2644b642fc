#include <memory>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "core/counted.hpp"
#include "node/codec/encoding.hpp"
#include "node/codec/limits.hpp"
#include "node/codec/rated_players.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/operator_flags.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/simulate/ratings_file.hpp"
#include "tools/simulate/text_file.hpp"
#include "tools/terminal/interruption.hpp"
#include "tools/terminal/progress_bar.hpp"

namespace greenroom {
namespace {

/// So many of the longest ids, escaped, still fit one request.
constexpr std::size_t ratings_per_call = 1000;

struct ratings_options {
  operator_options node;
  std::string mode;
  std::string file;
  std::string format;
  bool dry_run = false;

  [[nodiscard]] std::string path() const { return "/v1/ratings/" + escape_for_url(mode); }

  [[nodiscard]] bool wants_csv() const {
    if (!format.empty()) return format == "csv";
    const std::string name = absl::AsciiStrToLower(file);
    return !name.ends_with(".jsonl") && !name.ends_with(".ndjson") && !name.ends_with(".json");
  }
};

void export_ratings(const ratings_options& options) {
  operator_client node{options.node};
  catch_interruptions();
  output_file out{options.file};
  const bool as_csv = options.wants_csv();
  document_parser parser;
  std::size_t count = 0;
  std::string cursor;
  do {
    if (asked_to_stop()) throw std::runtime_error{"interrupted"};
    const std::string reply =
        node.call("GET", fmt::format("{}?limit={}{}", options.path(), ratings_per_call,
                                     cursor.empty() ? "" : "&cursor=" + escape_for_url(cursor)));
    if (cursor.empty() && as_csv) out.write(ratings_csv_header);
    const msgpack::object object = parser.parse(reply, encoding::json);
    const field whole{object};
    const record page{whole};
    page.need("players").each_item(limits::entries, [&](const field& player) {
      const rated_player rated = read_rated_player(player);
      out.write((as_csv ? rating_as_csv(rated) : rating_as_json(rated)) + '\n');
      ++count;
    });
    const std::optional<field> next = page.find("next");
    cursor = next ? next->name() : "";
  } while (!cursor.empty());
  out.finish();
  fmt::print(stderr, "Exported {} of {}.\n", counted(count, "rating"), options.mode);
}

void send_ratings(operator_client& node, const std::string& path,
                  const std::vector<rated_player>& players) {
  progress_bar progress{"Importing"};
  for (std::size_t sent = 0; sent < players.size(); sent += ratings_per_call) {
    progress.show(static_cast<double>(sent) / static_cast<double>(players.size()));
    std::string items;
    for (std::size_t i = sent; i < std::min(players.size(), sent + ratings_per_call); ++i) {
      items += (i == sent ? "" : ",") + rating_as_json(players[i]);
    }
    try {
      std::ignore = node.call("POST", path, R"({"players":[)" + items + "]}");
    } catch (const std::runtime_error& error) {
      if (sent == 0) throw;
      throw std::runtime_error{
          fmt::format("{}; the first {} of {} ratings are in, and it is safe to import again",
                      error.what(), sent, players.size())};
    }
  }
}

void import_ratings_file(const ratings_options& options) {
  operator_client node{options.node};
  const ratings_file file = parse_ratings(read_text_file(options.file), options.file);
  for (const std::string& heading : file.ignored_columns) {
    fmt::print(stderr, "The column {} is ignored.\n", quoted_cell(heading));
  }
  const std::string all = counted(file.players.size(), "rating");
  if (options.dry_run) {
    fmt::print("{} has {}. Nothing was sent.\n", options.file, all);
    return;
  }

  send_ratings(node, options.path(), file.players);
  fmt::print("Imported {} into {}.\n", all, options.mode);
}

}  // namespace

void add_ratings_command(CLI::App& app) {
  CLI::App* ratings =
      app.add_subcommand("ratings", "Export or import the ratings that a mode keeps");
  ratings->require_subcommand(1);
  const auto add_direction = [&](const char* name, const char* help, ratings_options& options) {
    CLI::App* subcommand = add_operator_command(*ratings, name, help, options.node);
    subcommand->remove_option(subcommand->get_option("--json"));
    subcommand->add_option("--mode", options.mode, "Whose ratings")->type_name("MODE")->required();
    return subcommand;
  };

  // Each has its own options, since CLI11 reads the variables of a command that is not chosen too.
  const auto leaving = std::make_shared<ratings_options>();
  CLI::App* out = add_direction("export", "Write every player's rating", *leaving);
  out->add_option("--out", leaving->file, "Left out, standard output")->type_name("FILE");
  out->add_option("--format", leaving->format, "Left out, jsonl for such a file, and else csv")
      ->transform(CLI::IsMember({"csv", "jsonl"}, CLI::ignore_case));
  out->callback([leaving] { export_ratings(*leaving); });

  const auto coming = std::make_shared<ratings_options>();
  CLI::App* in = add_direction("import", "Set the ratings of the players in a file", *coming);
  in->add_option("file", coming->file, "CSV with the columns player and rating, or JSON Lines")
      ->type_name("FILE")
      ->required();
  in->add_flag("--dry-run", coming->dry_run, "Check the file, and send nothing");
  in->callback([coming] { import_ratings_file(*coming); });
}

}  // namespace greenroom
