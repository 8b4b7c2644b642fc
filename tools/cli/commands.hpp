#pragma once

// Each function adds one subcommand, whose callback does the work and fails by throwing.

namespace CLI {
class App;
}

namespace greenroom {

void add_serve_command(CLI::App& app);
void add_demo_command(CLI::App& app);
void add_check_command(CLI::App& app);
void add_simulate_command(CLI::App& app);
void add_trace_command(CLI::App& app);
void add_ratings_command(CLI::App& app);
void add_load_command(CLI::App& app);
void add_status_command(CLI::App& app);
void add_explain_command(CLI::App& app);
void add_drain_command(CLI::App& app);
void add_queue_command(CLI::App& app);
void add_tickets_command(CLI::App& app);
void add_player_command(CLI::App& app);
void add_rules_command(CLI::App& app);
void add_import_command(CLI::App& rules);
void add_backup_command(CLI::App& app);
void add_restore_command(CLI::App& app);
void add_example_server_command(CLI::App& app);
void add_token_command(CLI::App& app);

}  // namespace greenroom
