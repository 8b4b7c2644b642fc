#pragma once

// All that we use of CAF, so that moving to another version of it is a change to this file and to
// the scheduler's settings in running_node.cpp.

#include <exception>
#include <string>
#include <type_traits>
#include <utility>

#include <caf/actor_system.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/local_time.hpp"

namespace greenroom::mail {

/// Only named, to find by argument-dependent lookup whether a type is one of this namespace.
template <class Type>
void is_mail(const Type&);

}  // namespace greenroom::mail

namespace caf {

/// Mail stays in the process, so CAF need not know how to serialise it.
template <class Mail>
  requires std::is_aggregate_v<Mail> && requires(const Mail& letter) { is_mail(letter); }
struct allowed_unsafe_message_type<Mail> : std::true_type {};

}  // namespace caf

namespace greenroom {

/// A handle to an actor that takes these messages. Replies are messages like any other.
template <class... Mail>
using actor_taking = caf::typed_actor<caf::reacts_to<Mail>...>;

/// From any thread. Mail for an actor that has stopped, or for a null handle, is dropped.
template <class Handle, class Mail>
void tell(const Handle& actor, Mail letter) {
  caf::anon_send(actor, std::move(letter));
}

/// The actor stops after the mail that it already has.
template <class Handle>
void stop_actor(const Handle& actor) {
  caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
}

/// The base of our actors.
template <class Handle>
class basic_actor : public Handle::base {
protected:
  /// `on_exception` gets the message of any exception that a handler lets out.
  template <class OnException>
  basic_actor(caf::actor_config& config, OnException on_exception) : Handle::base{config} {
    this->set_exception_handler([on_exception](const std::exception_ptr& thrown) -> caf::error {
      try {
        std::rethrow_exception(thrown);
      } catch (const std::exception& error) {
        on_exception(error.what());
      }
      return caf::sec::runtime_error;
    });
  }

  [[nodiscard]] Handle self() { return caf::actor_cast<Handle>(this); }
  [[nodiscard]] local_time now() { return this->clock().now(); }

  /// Sees that `letter` arrives by `due`. CAF cannot cancel a timer, so one is set only if none
  /// that is pending will do, and the letter may come early or more than once.
  template <class Mail>
  void remind_by(local_time due, Mail letter) {
    if (due == not_due || (reminder_ <= due && reminder_ > now())) return;
    reminder_ = due;
    this->scheduled_send(self(), due, std::move(letter));
  }

private:
  local_time reminder_ = not_due;
};

}  // namespace greenroom
