// Some attributes must be equal. Leaving one out is a value of its own.

#include "core/matching/rules/rule.hpp"
#include "messages/codec.hpp"

namespace greenroom {
namespace {

void add_same_to_key(const mode_rules& mode, const entrant& ticket, std::string& key) {
  for (const std::string& name : mode.same) {
    const attribute* value = ticket.find(name);
    encode_to(key, value != nullptr);
    if (value != nullptr) encode_to(key, *value);
  }
}

void agree_on_same(const mode_rules& mode, candidates tickets, attribute_map& agreed) {
  for (const std::string& name : mode.same) {
    if (const attribute* value = tickets.front().ticket->find(name)) agreed[name] = *value;
  }
}

}  // namespace

extern const hard_rule same_rule{
    .name = "same",
    .phrase = "the attributes that must be the same",
    .applies = [](const mode_rules& mode) { return !mode.same.empty(); },
    .add_to_key = add_same_to_key,
    .agree = agree_on_same,
};

}  // namespace greenroom
