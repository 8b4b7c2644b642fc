#pragma once

namespace greenroom {

/// Lets one `std::visit` take a lambda for each alternative.
template <class... Handlers>
struct overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
overloaded(Handlers...) -> overloaded<Handlers...>;

}  // namespace greenroom
