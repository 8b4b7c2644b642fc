#include "node/server/serve_logging.hpp"

#include <memory>

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "node/codec/encoding.hpp"
#include "node/system/printable.hpp"

namespace greenroom {
namespace {

class escaped_message final : public spdlog::custom_flag_formatter {
public:
  explicit escaped_message(bool as_json) : as_json_{as_json} {}

  void format(const spdlog::details::log_msg& entry, const std::tm&,
              spdlog::memory_buf_t& line) override {
    const std::string_view message{entry.payload.data(), entry.payload.size()};
    if (as_json_) {
      fmt::format_to(fmt::appender{line}, R"("node":{},"message":{})",
                     json_string({entry.logger_name.data(), entry.logger_name.size()}),
                     json_string(message));
      return;
    }
    line.append(printable(std::string{message}));
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<escaped_message>(as_json_);
  }

private:
  bool as_json_;
};

}  // namespace

void start_logging(const std::string& level, bool as_json, const std::string& node_name) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<escaped_message>('*', as_json)
      .set_pattern(as_json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%*})"
                           : "%Y-%m-%dT%T.%eZ %^%l%$ %*");
  const auto logger = std::make_shared<spdlog::logger>(
      node_name, std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger->set_formatter(std::move(formatter));
  logger->set_level(spdlog::level::from_str(level));
  spdlog::set_default_logger(logger);
}

}  // namespace greenroom
