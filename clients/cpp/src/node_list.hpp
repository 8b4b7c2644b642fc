#pragma once

#include <string>
#include <vector>

#include <greenroom/client.hpp>

#include "wire.hpp"

namespace greenroom::client {

/// A cluster's nodes, which of them to try next and when, and what went wrong at each.
class node_list {
public:
  /// Throws `std::invalid_argument`.
  node_list(reactor& driver, const options& chosen);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::size_t index() const { return at_; }
  [[nodiscard]] bool is_home() const { return at_ == home_; }
  /// For the present node, without handlers.
  [[nodiscard]] wire::plan plan_for(std::string path) const;
  /// The present node gets no new connection or call before this.
  [[nodiscard]] clock::time_point resumes() const { return nodes_[at_].resumes; }

  /// Notes the present node's trouble, and how long it wants to be left alone.
  void note(std::string trouble, clock::time_point now, duration retry_after);
  /// Each node gets one try at once, and each further round waits longer.
  void move_on(clock::time_point now);
  void go_home() { at_ = home_; }
  /// The next failure counts as the first.
  void start_afresh() { failures_ = 0; }
  [[nodiscard]] bool has_tried_all() const { return failures_ >= nodes_.size(); }

  [[nodiscard]] std::string troubles() const;

private:
  struct known_node {
    node_address address;
    clock::time_point resumes;
    std::string trouble;
    std::size_t next = 0;
  };

  std::vector<known_node> nodes_;
  std::shared_ptr<tls_trust> trust_;
  std::size_t home_ = 0;
  std::size_t at_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace greenroom::client
