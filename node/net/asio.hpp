#pragma once

// Asio 1.74 uses <utility> without including it.
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace greenroom {

namespace asio = boost::asio;
using asio::ip::tcp;
using net_error = boost::system::error_code;
using steady_time = std::chrono::steady_clock::time_point;

/// Naming the executor saves an indirect call in every operation.
using tcp_socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

}  // namespace greenroom
