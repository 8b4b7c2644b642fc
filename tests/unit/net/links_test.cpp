#include <future>

#include <catch2/catch.hpp>

#include "messages/codec.hpp"
#include "node/net/link_handshake.hpp"
#include "node/net/net_stream.hpp"
#include "node/net/tcp_links.hpp"
#include "tests/support/mailbox.hpp"
#include "tests/support/wire_client.hpp"
#include "tools/local/reserved_port.hpp"

namespace greenroom {
namespace {

struct linked_node final : link_listener {
  struct arrival {
    link_side side{};
    link_id link{};
    link_frame frame;
  };
  struct ending {
    link_side side{};
    link_id link{};
    link_end how{};
    bool operator==(const ending&) const = default;
  };

  explicit linked_node(const std::string& secret = "secret", std::uint16_t port = 0,
                       duration handshake_patience = 10min)
      : linked_node{std::vector{secret}, port, handshake_patience} {}
  linked_node(std::vector<std::string> secrets, std::uint16_t port, duration handshake_patience)
      : links{{"127.0.0.1", port}, std::move(secrets), handshake_patience} {
    links.start(*this);
  }
  ~linked_node() override { links.stop(); }

  void received(link_side side, link_id link, link_frame frame) override {
    arrivals.put({side, link, std::move(frame)});
    if (resumed.valid()) resumed.wait();
  }
  void closed(link_side side, link_id link, link_end how) override {
    endings.put({side, link, how});
  }

  [[nodiscard]] std::string address() const { return to_string(links.address()); }

  mailbox<arrival> arrivals;
  mailbox<ending> endings;
  std::shared_future<void> resumed;  ///< If set, the node's thread stalls on it at the first frame.
  tcp_links links;
};

link_frame numbered_frame(std::uint64_t number, std::size_t bytes = 0) {
  return submission{.sequence = number, .commands = shared_bytes{std::string(bytes, 'x')}};
}

std::string length_and(const std::string& message) {
  return std::string{'\0', '\0', '\0', static_cast<char>(message.size())} + message;
}

/// Gets as far as TLS with a node, and then says what the test likes.
class tls_caller {
public:
  explicit tls_caller(const linked_node& node) {
    stream_.socket().connect({asio::ip::address_v4::loopback(), node.links.address().port});
    stream_.secure(tls_context::for_links().dial("127.0.0.1"),
                   [](net_error error) { REQUIRE_FALSE(error); });
    context_.run();
  }

  [[nodiscard]] std::string hello(const std::string& secret) const {
    const std::string session = stream_.session_binding(link_handshake::binding_label);
    return length_and(link_handshake{link_side::dialled, {secret}, session}.hello());
  }

  void send(const std::string& bytes) { REQUIRE(stream_.write_now(bytes)); }

  /// How much the node says before it hangs up.
  std::size_t bytes_heard() {
    std::size_t heard = 0;
    std::array<char, 256> chunk{};
    for (net_error ended; !ended;) {
      stream_.async_read_some(asio::buffer(chunk), [&](net_error error, std::size_t size) {
        ended = error;
        heard += size;
      });
      context_.restart();
      context_.run();
    }
    return heard;
  }

private:
  asio::io_context context_;
  net_stream stream_{tcp_socket{context_}};
};

TEST_CASE("frames of any size cross a link in order, both ways, from the moment of the dial") {
  const std::string secret = GENERATE("", "secret");
  linked_node one{secret};
  linked_node other{secret};
  const link_id dialled = one.links.dial(other.address());
  const std::vector<std::size_t> sizes{0, 1, 65'536, 3, 2'000'000, 0, 70'000};
  for (std::size_t each = 0; each < sizes.size(); ++each) {
    one.links.send(dialled, numbered_frame(each, sizes[each]));
  }
  link_id accepted{};
  for (std::size_t each = 0; each < sizes.size(); ++each) {
    const auto arrival = other.arrivals.take();
    CHECK(arrival.side == link_side::accepted);
    CHECK(arrival.frame == numbered_frame(each, sizes[each]));
    accepted = arrival.link;
  }

  other.links.send(accepted, turned_away{});
  const auto answer = one.arrivals.take();
  CHECK(answer.link == dialled);
  CHECK(answer.frame == link_frame{turned_away{}});

  one.links.close(dialled);
  CHECK(other.endings.take() == linked_node::ending{link_side::accepted, accepted, link_end::lost});
}

TEST_CASE("when a node stops, its link is lost and the redial is refused") {
  const reserved_port port;
  const std::string address = GENERATE("127.0.0.1:", "localhost:") + std::to_string(port.number());
  linked_node one;
  std::optional<linked_node> other{std::in_place, "secret", port.number()};
  const link_id first = one.links.dial(address);
  one.links.send(first, numbered_frame(1));
  other->arrivals.take();

  other.reset();
  CHECK(one.endings.take() == linked_node::ending{link_side::dialled, first, link_end::lost});
  const link_id second = one.links.dial(address);
  CHECK(one.endings.take() == linked_node::ending{link_side::dialled, second, link_end::refused});
}

TEST_CASE("a dial to a paused node, or to no address at all, is lost and not refused") {
  linked_node one{"secret", 0, 50ms};
  const tcp_links never_started{{"127.0.0.1", 0}, {"secret"}};
  for (const std::string& address : {to_string(never_started.address()), std::string{"nowhere"}}) {
    const link_id link = one.links.dial(address);
    CHECK(one.endings.take() == linked_node::ending{link_side::dialled, link, link_end::lost});
  }
}

TEST_CASE("nodes with different secrets hear nothing of each other") {
  linked_node one{GENERATE("", "another secret")};
  linked_node other{"secret"};
  one.links.send(one.links.dial(other.address()), numbered_frame(1));
  CHECK(one.endings.take().how == link_end::lost);
  other.links.send(other.links.dial(one.address()), numbered_frame(1));
  CHECK(other.endings.take().side == link_side::dialled);
  CHECK(one.arrivals.size() + other.arrivals.size() == 0);
}

TEST_CASE("nodes link while they share any one secret") {
  linked_node one{std::vector<std::string>{"new", "old"}, 0, 10min};
  linked_node other{"old"};
  one.links.send(one.links.dial(other.address()), numbered_frame(1));
  CHECK(other.arrivals.take().frame == numbered_frame(1));
  other.links.send(other.links.dial(one.address()), numbered_frame(2));
  CHECK(one.arrivals.take().frame == numbered_frame(2));
}

TEST_CASE("a caller without the proof is told nothing, and changes nothing") {
  linked_node node;
  tls_caller stranger{node};
  const std::string frame = length_and(encode(numbered_frame(1)));
  const std::string overheard = tls_caller{node}.hello("secret");
  const std::vector<std::string> attempts{request_text("GET", "/"), length_and("\xc1"), frame,
                                          stranger.hello("a guess") + frame, overheard + frame};
  stranger.send(attempts.at(GENERATE(0, 1, 2, 3, 4)));
  CHECK(stranger.bytes_heard() == 0);
  CHECK(node.arrivals.size() + node.endings.size() == 0);
}

TEST_CASE("a caller that says nothing, or speaks without TLS, is hung up on") {
  linked_node node{"secret", 0, 50ms};
  CHECK(tcp_client{node.links.address().port}.receive_rest().empty());
  tcp_client plain{node.links.address().port};
  plain.send(request_text("GET", "/"));
  CHECK(plain.receive_rest().empty());
  CHECK(node.endings.size() == 0);
}

TEST_CASE("callers that prove nothing cannot keep a node out") {
  linked_node node;
  std::deque<tcp_client> silent;
  while (silent.size() < 2 * tcp_links::most_unproven)
    silent.emplace_back(node.links.address().port);
  CHECK(silent.front().receive_rest().empty());

  linked_node peer;
  peer.links.send(peer.links.dial(node.address()), numbered_frame(1));
  CHECK(node.arrivals.take().frame == numbered_frame(1));
}

TEST_CASE("a damaged frame loses the link, after the frames before it") {
  linked_node node;
  tls_caller caller{node};
  const std::string damage = GENERATE(length_and("\x92\x63\x90"), std::string(4, '\xff'));
  caller.send(caller.hello("secret") + length_and(encode(numbered_frame(1))) + damage);
  CHECK(node.arrivals.take().frame == numbered_frame(1));
  CHECK(node.endings.take().how == link_end::lost);
}

TEST_CASE("a peer that does not read loses its link") {
  linked_node one;
  linked_node stalled;
  std::promise<void> resume;
  stalled.resumed = resume.get_future();
  const link_id link = one.links.dial(stalled.address());
  one.links.send(link, numbered_frame(0));
  stalled.arrivals.take();

  constexpr std::size_t frame_bytes = 1 << 20;
  const link_frame large = numbered_frame(1, frame_bytes);
  for (std::size_t sent = 0; sent < 2 * tcp_links::buffer_limit; sent += frame_bytes) {
    one.links.send(link, large);
  }
  CHECK(one.endings.take() == linked_node::ending{link_side::dialled, link, link_end::lost});
}

TEST_CASE("a proof is good for one link, in one direction") {
  link_handshake dialler{link_side::dialled, {"secret"}, "this session"};
  link_handshake acceptor{link_side::accepted, {"secret"}, "this session"};

  SECTION("as intended") {
    CHECK_FALSE(dialler.take(acceptor.take(dialler.hello()).value()));
    CHECK((dialler.is_proven() && acceptor.is_proven()));
  }
  SECTION("sent back") {
    CHECK_THROWS_AS(dialler.take(dialler.hello()), handshake_error);
  }
  SECTION("on a later link") {
    link_handshake later{link_side::accepted, {"secret"}, "a later session"};
    CHECK_THROWS_AS(later.take(dialler.hello()), handshake_error);
  }
}

TEST_CASE("releases link only if they share a format") {
  link_handshake current{link_side::accepted, {"secret"}, "session", {2, 2}};
  const link_handshake next{link_side::dialled, {"secret"}, "session", {2, 3}};
  const link_handshake far_ahead{link_side::dialled, {"secret"}, "session", {3, 4}};
  const link_handshake first_release{link_side::dialled, {"secret"}, "session", {1, 1}};
  CHECK_THROWS_AS(current.take(first_release.hello()), handshake_error);
  CHECK_THROWS_WITH(current.take(far_ahead.hello()),
                    "it speaks formats 3 to 4, and this node 2 to 2");
  CHECK(current.take(next.hello()));
}

}  // namespace
}  // namespace greenroom
