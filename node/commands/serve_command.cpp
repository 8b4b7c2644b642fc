#include <memory>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <CLI/CLI.hpp>

#include "node/commands/commands.hpp"
#include "node/commands/serve_node.hpp"

namespace greenroom {

void add_serve_command(CLI::App& app) {
  const auto options = std::make_shared<serve_options>();
  CLI::App* serve = app.add_subcommand("serve", "Run one node");
  const auto add = [serve](const std::string& flag, auto& value, const std::string& kind,
                           const std::string& help) {
    const std::string variable = absl::AsciiStrToUpper(absl::StrReplaceAll(flag, {{"-", "_"}}));
    return serve->add_option("--" + flag, value, help)
        ->type_name(kind)
        ->envname("GREENROOM_" + variable)
        ->capture_default_str();
  };

  add("config", options->config, "FILE", "The modes and their rules, in TOML")->required();
  add("listen", options->listen, "HOST:PORT", "Where clients connect; port 0 takes a free one");
  add("peer-listen", options->peer_listen, "HOST:PORT", "Where other nodes connect");
  add("advertise", options->advertise, "HOST:PORT",
      "Where other nodes dial this one, if not at --peer-listen");
  add("name", options->name, "NAME", "Unique in the cluster; by default the host and client port");

  journal_options& journal = options->journal;
  add("journal", journal.url, "URL",
      "sqlite:PATH (by default sqlite:greenroom.db), or\n"
      "etcd://HOST:PORT,HOST:PORT/PREFIX (etcds:// for TLS)");
  add("journal-ca", journal.tls.ca, "FILE", "The authority that signed etcd's certificates");
  add("journal-cert", journal.tls.certificate, "FILE", "A client certificate for etcd");
  add("journal-key", journal.tls.key, "FILE", "That certificate's key");
  add("journal-user", journal.user, "NAME", "A user of etcd");
  add("journal-password", journal.password, "TEXT",
      "That user's password; prefer the variable, which `ps` does not show");
  add("snapshot-every", options->snapshots.batches, "BATCHES", "How often a snapshot is due")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{1'000'000'000}).description(""));

  add("log-level", options->log_level, "LEVEL", "The least that is logged")
      ->transform(CLI::IsMember({"trace", "debug", "info", "warn", "error"}, CLI::ignore_case));
  add("log-format", options->log_format, "FORMAT", "One line an entry, on standard error")
      ->transform(CLI::IsMember({"text", "json"}, CLI::ignore_case));

  serve->footer(
      "Nodes that share a journal are one cluster. To listen beyond loopback, set\n"
      "GREENROOM_SECRET (the same on every node) and name the journal.\n"
      "SIGTERM or Ctrl-C drains the node and stops it; a second signal stops it at once.\n\n"
      "Two nodes on one machine:\n"
      "  greenroom serve --config configs/duel.toml\n"
      "  greenroom serve --config configs/duel.toml --listen 127.0.0.1:7401");
  serve->callback([options] { serve_node(*options); });
}

}  // namespace greenroom
