#include "node/net/tcp_links.hpp"

#include <array>
#include <atomic>
#include <map>

#include <spdlog/spdlog.h>

#include "node/net/link_handshake.hpp"
#include "node/net/port_thread.hpp"
#include "node/system/input_error.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/write.hpp>
#include <boost/endian/conversion.hpp>

namespace greenroom {
namespace {

constexpr std::size_t length_bytes = 4;
constexpr std::size_t link_read_bytes = std::size_t{64} << 10;
constexpr duration between_warnings = 10s;
constexpr int most_connects = 4;

std::string with_length(std::string_view message) {
  std::array<unsigned char, length_bytes> length{};
  boost::endian::store_big_u32(length.data(), static_cast<std::uint32_t>(message.size()));
  return std::string{length.begin(), length.end()}.append(message);
}

}  // namespace

/// Only `last_link` and posting to the port's thread are for other threads.
struct tcp_links::hub {
  hub(const host_and_port& address, std::string cluster_secret, duration patience)
      : secret{std::move(cluster_secret)}, handshake_patience{patience}, port{address} {}

  link_id new_link() { return link_id{++last_link}; }
  std::shared_ptr<connection> add(link_id link, link_side side);

  /// A peer that is set up wrongly dials again and again.
  void warn(const std::string& peer, std::string_view why) {
    const steady_time now = std::chrono::steady_clock::now();
    const bool due = now >= next_warning;
    if (due) next_warning = now + between_warnings;
    spdlog::log(due ? spdlog::level::warn : spdlog::level::debug, "No link with {}: {}", peer, why);
  }

  std::string secret;
  duration handshake_patience;
  port_thread port;
  link_listener* listener = nullptr;
  std::atomic<std::uint64_t> last_link = 0;
  std::map<link_id, std::shared_ptr<connection>> open;
  steady_time next_warning;
};

class tcp_links::connection : public std::enable_shared_from_this<connection> {
public:
  connection(hub& owner, link_id id, link_side side)
      : hub_{owner},
        id_{id},
        side_{side},
        socket_{owner.port.context()},
        resolver_{owner.port.context()},
        deadline_{owner.port.context()},
        handshake_{side, owner.secret} {}

  void accept(tcp_socket socket) {
    socket_ = std::move(socket);
    net_error ignored;
    const tcp::endpoint from = socket_.remote_endpoint(ignored);
    peer_ = to_string(host_and_port{from.address().to_string(), from.port()});
    set_deadline();
    greet();
  }

  void dial(const std::string& address) {
    peer_ = address;
    set_deadline();
    try {
      look_up(parse_address(address));
    } catch (const input_error& error) {
      give_up(error.what());
    }
  }

  void send(const std::string& bytes) {
    if (held_.size() + unsent_.size() + bytes.size() > buffer_limit) {
      return give_up("it has fallen too far behind");
    }
    if (!handshake_.is_proven()) {
      held_ += bytes;
      return;
    }
    write(bytes);
  }

  void end(link_end how) {
    if (std::exchange(ended_, true)) return;
    net_error ignored;
    socket_.close(ignored);
    resolver_.cancel();
    deadline_.cancel();
    if (hub_.listener != nullptr && (side_ == link_side::dialled || handshake_.is_proven())) {
      hub_.listener->closed(side_, id_, how);
    }
    hub_.open.erase(id_);
  }

private:
  /// A completion handler that keeps this alive, and does nothing once the link has ended or has
  /// begun to connect anew.
  template <class Handler>
  auto guarded(Handler handler) {
    return
        [self = shared_from_this(), connects = connects_, handler](const auto&... results) -> void {
          if (!self->ended_ && self->connects_ == connects) handler(results...);
        };
  }

  void give_up(std::string_view why) {
    hub_.warn(peer_, why);
    end(link_end::lost);
  }

  void set_deadline() {
    deadline_.expires_after(hub_.handshake_patience);
    deadline_.async_wait([self = shared_from_this()](net_error error) {
      if (error || self->handshake_.is_proven()) return;
      if (self->side_ == link_side::dialled) self->hub_.warn(self->peer_, "it does not answer");
      self->end(link_end::lost);
    });
  }

  void look_up(const host_and_port& address) {
    // Names are looked up one at a time, so a number must not queue behind them.
    net_error not_a_number;
    const auto number = asio::ip::make_address(address.host, not_a_number);
    if (!not_a_number) {
      endpoints_.emplace_back(number, address.port);
      return connect();
    }
    resolver_.async_resolve(address.host, std::to_string(address.port),
                            guarded([this](net_error error, const auto& found) {
                              if (error) return give_up(error.message());
                              endpoints_.assign(found.begin(), found.end());
                              connect();
                            }));
  }

  void connect() {
    ++connects_;
    asio::async_connect(socket_, endpoints_, guarded([this](net_error error, const tcp::endpoint&) {
                          if (error == asio::error::connection_refused)
                            return end(link_end::refused);
                          if (error) return broke(error);
                          socket_.set_option(tcp::no_delay{true}, error);
                          greet();
                        }));
  }

  void greet() {
    net_error ignored;
    socket_.set_option(asio::socket_base::keep_alive{true}, ignored);
    write(with_length(handshake_.greeting()));
    read();
  }

  void broke(net_error error) {
    if (side_ == link_side::accepted || handshake_.is_proven()) return end(link_end::lost);
    if (handshake_.was_greeted()) {
      return give_up("it hung up in the handshake; is its GREENROOM_SECRET this node's?");
    }
    if (connects_ == most_connects) return give_up(error.message());
    // A dying process may close its links a moment before its port. A dial in between is cut off
    // without a word, and only the next one is refused.
    received_.clear();
    unsent_.clear();
    writing_ = false;
    connect();
  }

  void write(const std::string& bytes) {
    unsent_ += bytes;
    if (writing_ || unsent_.empty()) return;
    writing_ = true;
    sending_ = std::exchange(unsent_, {});
    asio::async_write(socket_, asio::buffer(sending_),
                      guarded([this](net_error error, std::size_t) {
                        writing_ = false;
                        error ? broke(error) : write({});
                      }));
  }

  void read() {
    chunk_.resize(handshake_.is_proven() ? link_read_bytes : link_handshake::largest_message);
    socket_.async_read_some(asio::buffer(chunk_),
                            guarded([this](net_error error, std::size_t size) {
                              if (error) return broke(error);
                              received_.append(chunk_.data(), size);
                              try {
                                take_whole_messages();
                                read();
                              } catch (const handshake_error& refusal) {
                                give_up(refusal.what());
                              } catch (const decode_error& damage) {
                                give_up(fmt::format("it sent a bad frame: {}", damage.what()));
                              }
                            }));
  }

  void take_whole_messages() {
    std::string_view rest = received_;
    while (rest.size() >= length_bytes) {
      const std::size_t size =
          boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(rest.data()));
      if (!handshake_.is_proven() && size > link_handshake::largest_message) {
        throw handshake_error{"it is not a Greenroom node, or that is a port for clients"};
      }
      if (size > buffer_limit) throw decode_error{"it is too long"};
      if (rest.size() < length_bytes + size) break;
      take(rest.substr(length_bytes, size));
      rest.remove_prefix(length_bytes + size);
    }
    received_.erase(0, received_.size() - rest.size());
  }

  void take(std::string_view message) {
    if (handshake_.is_proven()) {
      return hub_.listener->received(side_, id_, decode<link_frame>(message));
    }
    if (const auto answer = handshake_.take(message)) write(with_length(*answer));
    if (handshake_.is_proven()) write(std::exchange(held_, {}));
  }

  hub& hub_;
  link_id id_;
  link_side side_;
  std::string peer_;
  tcp_socket socket_;
  tcp::resolver resolver_;
  std::vector<tcp::endpoint> endpoints_;
  int connects_ = 0;
  asio::steady_timer deadline_;
  link_handshake handshake_;
  std::vector<char> chunk_;
  std::string received_;
  std::string held_;  ///< Frames that wait for the peer's proof.
  std::string unsent_;
  std::string sending_;
  bool writing_ = false;
  bool ended_ = false;
};

std::shared_ptr<tcp_links::connection> tcp_links::hub::add(link_id link, link_side side) {
  return open[link] = std::make_shared<connection>(*this, link, side);
}

tcp_links::tcp_links(const host_and_port& address, std::string secret, duration handshake_patience)
    : hub_{std::make_unique<hub>(address, std::move(secret), handshake_patience)} {}

tcp_links::~tcp_links() {
  hub_->port.join();
}

const host_and_port& tcp_links::address() const {
  return hub_->port.address();
}

void tcp_links::start(link_listener& listener) {
  hub_->listener = &listener;
  hub_->port.start([this](tcp_socket socket) {
    hub_->add(hub_->new_link(), link_side::accepted)->accept(std::move(socket));
  });
}

void tcp_links::stop() {
  hub_->port.join();
  hub_->port.stop_listening();
  hub_->listener = nullptr;
  for (const auto& [id, link] : std::exchange(hub_->open, {})) link->end(link_end::lost);
}

link_id tcp_links::dial(const std::string& address) {
  const link_id link = hub_->new_link();
  asio::post(hub_->port.context(),
             [this, link, address] { hub_->add(link, link_side::dialled)->dial(address); });
  return link;
}

void tcp_links::send(link_id link, const link_frame& frame) {
  asio::post(hub_->port.context(), [this, link, bytes = with_length(encode(frame))] {
    if (const auto found = hub_->open.find(link); found != hub_->open.end()) {
      const std::shared_ptr<connection> held = found->second;
      held->send(bytes);
    }
  });
}

void tcp_links::close(link_id link) {
  asio::post(hub_->port.context(), [this, link] {
    if (const auto found = hub_->open.find(link); found != hub_->open.end()) {
      std::shared_ptr {
        found->second
      } -> end(link_end::lost);
    }
  });
}

}  // namespace greenroom
