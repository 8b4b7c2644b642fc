#include <dlfcn.h>
#include <netdb.h>

#include <atomic>

#include <absl/strings/str_replace.h>
#include <catch2/catch.hpp>

#include "node/journal/open_journal.hpp"
#include "tests/processes/patient_journal.hpp"
#include "tests/processes/programs.hpp"
#include "tools/local/local_etcd.hpp"

namespace {

std::atomic<int> lookups_begun = 0;
std::atomic<int> lookups_ended = 0;
std::atomic<bool> resolver_gives_up = false;

}  // namespace

/// Stands in for the C library's in this program. It keeps silent about one name, and asks nobody.
extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* req,
                           addrinfo** pai) {
  if (name == nullptr || std::string_view{name} != "silent.invalid") {
    static auto* const real =
        reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
    return real(name, service, req, pai);
  }
  ++lookups_begun;
  std::ignore = greenroom::eventually([] { return resolver_gives_up.load(); });
  ++lookups_ended;
  return EAI_AGAIN;
}

namespace greenroom {

TEST_CASE("the next member is tried while the lookup of a member's name still hangs") {
  const local_etcd etcd{etcd_program(), {.members = 1}};
  const std::string url =
      absl::StrReplaceAll(etcd.journal_url(), {{"://", "://silent.invalid:2379,"}});

  CHECK(patient_journal{open_journal({.url = url})}.append(1, "one"));

  CHECK(lookups_begun > 0);
  CHECK(lookups_ended == 0);
  resolver_gives_up = true;
  CHECK(eventually([] { return lookups_ended == lookups_begun; }));
}

}  // namespace greenroom
