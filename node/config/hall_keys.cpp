#include "node/config/mode_keys.hpp"

namespace greenroom {

void read_hall_keys(const setting& table, mode_rules& mode) {
  hall_rules& hall = mode.hall;
  if (const setting* size = table.find("size")) hall.size = size->players(2);
  if (const setting* patience = table.find("idol_patience")) hall.idol_patience = patience->span();
  if (const setting* stay = table.find("min_stay")) hall.min_stay = stay->span();
  mode.teams = {{.name = "1", .min = hall.size, .max = hall.size}};
  mode.window.reset();
}

}  // namespace greenroom
