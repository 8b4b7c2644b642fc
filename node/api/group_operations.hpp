// The readers of the operations on halls and parties. Each throws `request_error`.
#pragma once

#include "actors/ports/clients.hpp"
#include "node/api/call_arguments.hpp"

namespace greenroom {

[[nodiscard]] api::operation read_start(const call_arguments& given);
[[nodiscard]] api::operation read_hall_change(const call_arguments& given);
[[nodiscard]] api::operation read_hall_member_change(const call_arguments& given);
[[nodiscard]] api::operation read_hall_removal(const call_arguments& given);

[[nodiscard]] api::operation read_new_party(const call_arguments& given);
[[nodiscard]] api::operation read_party_join(const call_arguments& given);
[[nodiscard]] api::operation read_party_change(const call_arguments& given);
[[nodiscard]] api::operation read_party_member_change(const call_arguments& given);
[[nodiscard]] api::operation read_party_removal(const call_arguments& given);

}  // namespace greenroom
