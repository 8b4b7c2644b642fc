#include "tools/simulate/report/outcome_bars.hpp"

#include <array>
#include <vector>

#include <fmt/format.h>

#include "tools/simulate/report/html.hpp"
#include "tools/simulate/warnings.hpp"

namespace greenroom {
namespace {

struct bar_part {
  const char* style;
  const char* name;
  std::size_t tickets;
  bool has_ended;
};

std::string bar_of(const std::string& name, const mode_headline& mode, bool loses_players) {
  const fate_figures& all = mode.all;
  const std::array<bar_part, 6> parts{{{"matched", "matched", all.matched, true},
                                       {"gave-up", "gave up", all.gave_up, true},
                                       {"expired", "expired", all.expired, true},
                                       {"declined", "declined", all.declined, true},
                                       {"waiting", "still waiting", all.still_waiting, false},
                                       {"refused", "refused", mode.refused, false}}};
  std::string pieces;
  std::string words;
  for (const bar_part& part : parts) {
    if (part.tickets == 0) continue;
    pieces += fmt::format(R"(<i class="{}" style="flex:{}"></i>)", part.style, part.tickets);
    const double percent = 100 * all.share(part.tickets).value_or(0);
    words += fmt::format(
        R"(<span class="part {}">{} {}</span> )", part.style,
        part.has_ended ? fmt::format("{:.2f}%", percent) : fmt::to_string(part.tickets), part.name);
  }
  return fmt::format(R"(<div class="outcome{}"><b>{}</b> {}<div class="bar">{}</div></div>)",
                     loses_players ? " loses" : "", html_text(name), words, pieces);
}

}  // namespace

std::string outcome_bars(std::span<const trial> trials) {
  const std::vector<std::string> losses = losses_among(trials);
  std::string html;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].figures == nullptr) continue;
    html += bar_of(trials[i].name, *trials[i].figures, !losses[i].empty()) + '\n';
  }
  return html;
}

}  // namespace greenroom
