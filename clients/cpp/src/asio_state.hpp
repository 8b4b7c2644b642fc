#pragma once

// Asio 1.74 uses <utility> without including it.
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <boost/asio/io_context.hpp>

namespace greenroom::client {

class tls_trust;

/// The part of a reactor that only the sources which use Boost can see.
struct asio_state {
  boost::asio::io_context io{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> waits{io.get_executor()};
  /// By the authority's file. The system's list is too slow to read for each connection.
  std::map<std::string, std::shared_ptr<tls_trust>> trusted;
};

}  // namespace greenroom::client
