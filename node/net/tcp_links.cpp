#include "node/net/tcp_links.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>

#include <spdlog/spdlog.h>

#include "messages/codec.hpp"
#include "node/net/link_handshake.hpp"
#include "node/net/listening_port.hpp"
#include "node/net/net_stream.hpp"
#include "node/net/net_thread.hpp"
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

/// Only the atomics and posting to the thread are for other threads.
struct tcp_links::hub {
  hub(const host_and_port& address, std::vector<std::string> known, duration patience)
      : secrets{std::move(known)}, handshake_patience{patience}, port{thread.context(), address} {}

  link_id new_link() { return link_id{++last_link}; }
  std::shared_ptr<connection> add(link_id link, link_side side);
  void accept(tcp_socket socket, const tcp::endpoint& from);

  /// A peer that is set up wrongly dials again and again.
  void warn(const std::string& peer, std::string_view why) {
    const steady_time now = std::chrono::steady_clock::now();
    const bool due = now >= next_warning;
    if (due) next_warning = now + between_warnings;
    spdlog::log(due ? spdlog::level::warn : spdlog::level::debug, "No link with {}: {}", peer, why);
  }

  std::vector<std::string> secrets;
  duration handshake_patience;
  tls_context tls = tls_context::for_links();
  net_thread thread;
  listening_port port;
  link_listener* listener = nullptr;
  std::atomic<std::uint64_t> last_link = 0;
  std::atomic<std::uint64_t> strangers = 0;
  std::map<link_id, std::shared_ptr<connection>> open;
  std::map<link_id, asio::ip::address> unproven;  ///< Of the accepted, and so the oldest first.
  steady_time next_warning;
};

class tcp_links::connection : public std::enable_shared_from_this<connection> {
public:
  connection(hub& owner, link_id id, link_side side)
      : hub_{owner},
        id_{id},
        side_{side},
        stream_{tcp_socket{owner.thread.context()}},
        resolver_{owner.thread.context()},
        deadline_{owner.thread.context()} {}

  void accept(tcp_socket socket, const tcp::endpoint& from) {
    stream_.socket() = std::move(socket);
    peer_ = to_string(host_and_port{from.address().to_string(), from.port()});
    set_deadline();
    secure(hub_.tls.accept());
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
    if (!is_proven()) {
      held_ += bytes;
      return;
    }
    write(bytes);
  }

  void end(link_end how) {
    if (std::exchange(ended_, true)) return;
    stream_.close();
    hub_.strangers += hub_.unproven.erase(id_);
    resolver_.cancel();
    deadline_.cancel();
    if (hub_.listener != nullptr && (side_ == link_side::dialled || is_proven())) {
      hub_.listener->closed(side_, id_, how);
    }
    hub_.open.erase(id_);
  }

private:
  [[nodiscard]] bool is_proven() const { return handshake_ && handshake_->is_proven(); }

  /// A completion handler that keeps this alive, and does nothing once the link has ended.
  template <class Handler>
  auto guarded(Handler handler) {
    return [self = shared_from_this(), handler](const auto&... results) -> void {
      if (!self->ended_) handler(results...);
    };
  }

  void give_up(std::string_view why) {
    hub_.warn(peer_, why);
    end(link_end::lost);
  }

  void set_deadline() {
    deadline_.expires_after(hub_.handshake_patience);
    deadline_.async_wait([self = shared_from_this()](net_error error) {
      if (error || self->is_proven()) return;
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
    asio::async_connect(stream_.socket(), endpoints_,
                        guarded([this](net_error error, const tcp::endpoint& to) {
                          if (error == asio::error::connection_refused)
                            return end(link_end::refused);
                          if (error) return broke(error);
                          stream_.socket().set_option(tcp::no_delay{true}, error);
                          secure(hub_.tls.dial(to.address().to_string()));
                        }));
  }

  void secure(tls_session session) {
    net_error ignored;
    stream_.socket().set_option(asio::socket_base::keep_alive{true}, ignored);
    stream_.secure(std::move(session), guarded([this](net_error error) {
                     if (error) return broke(error);
                     handshake_.emplace(side_, hub_.secrets,
                                        stream_.session_binding(link_handshake::binding_label));
                     if (side_ == link_side::dialled) write(with_length(handshake_->hello()));
                     read();
                   }));
  }

  void broke(net_error error) {
    if (side_ == link_side::accepted || is_proven()) return end(link_end::lost);
    if (handshake_) {
      return give_up(
          "it hung up in the handshake; is its GREENROOM_SECRET this node's? Its log says why");
    }
    if (connects_ == most_connects) {
      return give_up(error.message() + "; is that a node's --peer-listen?");
    }
    // A dying process may close its links a moment before its port. A dial in between is cut off
    // without a word, and only the next one is refused.
    connect();
  }

  void write(const std::string& bytes) {
    unsent_ += bytes;
    if (writing_ || unsent_.empty()) return;
    writing_ = true;
    sending_ = std::exchange(unsent_, {});
    asio::async_write(stream_, asio::buffer(sending_),
                      guarded([this](net_error error, std::size_t) {
                        writing_ = false;
                        error ? broke(error) : write({});
                      }));
  }

  void read() {
    chunk_.resize(is_proven() ? link_read_bytes : link_handshake::largest_message);
    stream_.async_read_some(asio::buffer(chunk_),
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
      if (!is_proven() && size > link_handshake::largest_message) {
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
    if (is_proven()) {
      return hub_.listener->received(side_, id_, decode<link_frame>(message));
    }
    if (const auto answer = handshake_->take(message)) write(with_length(*answer));
    hub_.unproven.erase(id_);
    write(std::exchange(held_, {}));
  }

  hub& hub_;
  link_id id_;
  link_side side_;
  std::string peer_;
  net_stream stream_;
  tcp::resolver resolver_;
  std::vector<tcp::endpoint> endpoints_;
  int connects_ = 0;
  asio::steady_timer deadline_;
  std::optional<link_handshake> handshake_;  ///< Once TLS is up.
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

void tcp_links::hub::accept(tcp_socket socket, const tcp::endpoint& from) {
  if (unproven.size() >= most_unproven) {
    // A host that floods the port makes room for itself, and the other nodes still get through.
    const auto same = std::ranges::find_if(
        unproven, [&](const auto& each) { return each.second == from.address(); });
    const std::shared_ptr<connection> oldest =
        open.at((same == unproven.end() ? unproven.begin() : same)->first);
    oldest->end(link_end::lost);
  }
  const link_id link = new_link();
  unproven.emplace(link, from.address());
  add(link, link_side::accepted)->accept(std::move(socket), from);
}

tcp_links::tcp_links(const host_and_port& address, std::vector<std::string> secrets,
                     duration handshake_patience)
    : hub_{std::make_unique<hub>(address, std::move(secrets), handshake_patience)} {}

tcp_links::~tcp_links() {
  hub_->thread.join();
}

const host_and_port& tcp_links::address() const {
  return hub_->port.address();
}

std::uint64_t tcp_links::strangers() const {
  return hub_->strangers;
}

void tcp_links::start(link_listener& listener) {
  hub_->listener = &listener;
  hub_->port.start([this](tcp_socket socket, const tcp::endpoint& from) {
    hub_->accept(std::move(socket), from);
  });
  hub_->thread.start();
}

void tcp_links::stop() {
  hub_->thread.join();
  hub_->port.close();
  hub_->listener = nullptr;
  for (const auto& [id, link] : std::exchange(hub_->open, {})) link->end(link_end::lost);
}

link_id tcp_links::dial(const std::string& address) {
  const link_id link = hub_->new_link();
  asio::post(hub_->thread.context(),
             [this, link, address] { hub_->add(link, link_side::dialled)->dial(address); });
  return link;
}

void tcp_links::send(link_id link, const link_frame& frame) {
  asio::post(hub_->thread.context(), [this, link, bytes = with_length(encode(frame))] {
    if (const auto found = hub_->open.find(link); found != hub_->open.end()) {
      const std::shared_ptr<connection> held = found->second;
      held->send(bytes);
    }
  });
}

void tcp_links::close(link_id link) {
  asio::post(hub_->thread.context(), [this, link] {
    if (const auto found = hub_->open.find(link); found != hub_->open.end()) {
      const std::shared_ptr<connection> held = found->second;
      held->end(link_end::lost);
    }
  });
}

}  // namespace greenroom
